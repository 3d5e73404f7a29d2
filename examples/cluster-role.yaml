# A role that may read pods and their logs in every namespace. Try it with:
#   npx davit apply pod-reader -f examples/cluster-role.yaml
type: kubernetes_cluster_role
properties:
  metadata:
    name: pod-reader
    labels:
      app.kubernetes.io/part-of: hello
  rules:
    - apiGroups: [""]
      resources: [pods, pods/log]
      verbs: [get, list, watch]
    - nonResourceURLs: [/healthz]
      verbs: [get]
