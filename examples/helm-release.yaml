# A release of the chart beside this file. Change the greeting, then run:
#   npx davit plan greeter -f examples/helm-release.yaml
# The same without a file:
#   npx davit apply greeter --chart examples/chart -n greeter --create-namespace --set greeting=Ahoy
type: helm_release
properties:
  chart: ./chart
  namespace: greeter
  createNamespace: true
  values:
    greeting: Ahoy
