# Tells the cluster how to call a storage driver. Try it with:
#   npx davit apply storage -f examples/csi-driver.yaml
# attachRequired cannot change in place: edit it, and a plan shows a replacement.
type: kubernetes_csi_driver
properties:
  metadata:
    name: storage.example.com
  spec:
    attachRequired: false
    podInfoOnMount: true
    volumeLifecycleModes: [Persistent, Ephemeral]
options:
  timeouts:
    create: 1m
