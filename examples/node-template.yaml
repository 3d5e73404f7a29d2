# What Rancher makes DigitalOcean nodes from. It needs a rancher connection. Try it with:
#   npx davit apply workers -f examples/node-template.yaml
# Rancher never returns the access token: edit it, and a plan still shows the update, with the value masked.
type: rancher2_node_template
properties:
  name: workers
  description: General-purpose workers
  digitaloceanConfig:
    accessToken: not-a-real-token
    region: fra1
    size: s-2vcpu-4gb
    monitoring: true
  engineOpt:
    log-driver: json-file
  nodeTaints:
    - { key: dedicated, value: workers, effect: PreferNoSchedule }
  labels:
    team: platform
