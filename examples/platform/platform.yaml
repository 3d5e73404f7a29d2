# A small platform on two clusters. Start them, and then in another terminal install it:
#   npx davit serve --sandbox --clusters staging,prod
#   npx davit apply platform -f examples/platform/platform.yaml
type: davit_group
properties:
  # prod starts once staging is applied and healthy.
  rollout: [[staging], [prod]]
  variables:
    staging: { replicas: 1 }
    prod: { replicas: 3 }
  resources:
    namespace:
      files: namespace.yaml
    cache:
      type: helm_release
      properties:
        chart: ./charts/cache
        namespace: shop
        values: { memory: 64 }
      dependsOn: [namespace]
      outputs:
        address: { id: _/Service/shop/cache, path: /spec/clusterIP }
    backup-crd:
      files: backup-crd.yaml
    backups:
      files: [backups/]
      namespace: shop
      dependsOn: [namespace, backup-crd]
    # The shop uses {{davit:cache.address}}, so it waits for the cache.
    shop:
      files: [shop/web.yaml, "shop/{{davit:connection}}.yaml"]
      namespace: shop
