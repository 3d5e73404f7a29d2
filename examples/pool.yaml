# A pool of nodes in a Scaleway cluster. The ID is that of the simulated Scaleway's cluster. Try it with:
#   npx davit apply workers -f examples/pool.yaml
# nodeType cannot change in place: edit it, and a new pool is made ready before this one is drained and deleted.
type: scaleway_k8s_pool
properties:
  clusterId: fr-par/11111111-2222-4333-8444-555555555555
  nodeType: DEV1-M
  size: 2
  minSize: 1
  maxSize: 5
  autoscaling: true
  autohealing: true
  tags: [example]
  labels:
    workload: general
