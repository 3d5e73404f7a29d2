// An EKS cluster, Davit beside it, and one resource of each type. From this folder, after `npm run build`:
//   npx cdk synth
import { join } from 'node:path';
import { App, Duration, SecretValue, Stack } from 'aws-cdk-lib';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { Cluster, DefaultCapacityType, EndpointAccess, KubernetesVersion } from 'aws-cdk-lib/aws-eks-v2';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { ClusterRole, CsiDriver, Davit, HelmChart, Manifest, NodeTemplate, Pool } from 'davit/cdk';

export const app = new App();

const platform = new Stack(app, 'Platform');
const vpc = new Vpc(platform, 'Vpc', { maxAzs: 2, natGateways: 1 });
const cluster = new Cluster(platform, 'Cluster', {
  version: KubernetesVersion.V1_34,
  vpc,
  endpointAccess: EndpointAccess.PRIVATE,
  defaultCapacityType: DefaultCapacityType.NODEGROUP,
});

// The secrets are yours to create in Secrets Manager.
const davit = new Davit(platform, 'Davit', {
  vpc,
  connections: {
    rancher: { provider: 'rancher', url: 'https://rancher.example.com', token: { secret: 'davit/rancher' } },
    scaleway: { provider: 'scaleway', secretKey: { secret: 'davit/scaleway' }, region: 'fr-par' },
  },
  secrets: {
    'shop/db': { secret: 'shop/db', allow: ['Shop.*'] },
    'shop/digitalocean': { secret: 'shop/digitalocean', allow: ['Shop.*'] },
  },
});
davit.addEksCluster('prod', cluster);

// A pipeline that may apply its own resources through the HTTP API.
davit.grantApply(new Role(platform, 'Pipeline', { assumedBy: new AccountRootPrincipal() }), 'preview.*');

const shop = new Stack(app, 'Shop');
const orders = new Queue(shop, 'Orders', { enforceSSL: true });

const web = new Manifest(shop, 'Web', { davit, path: join(import.meta.dirname, '../hello.yaml') });

new Manifest(shop, 'Settings', {
  davit,
  namespace: 'hello',
  manifest: [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'orders' }, data: { queueUrl: orders.queueUrl } },
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'db' },
      // Only the reference is in the template. Davit reads the value when it applies.
      stringData: { password: SecretValue.secretsManager('shop/db', { jsonField: 'password' }).unsafeUnwrap() },
    },
  ],
}).node.addDependency(web);

new HelmChart(shop, 'Greeter', {
  davit,
  chartAsset: new Asset(shop, 'GreeterChart', { path: join(import.meta.dirname, '../chart') }),
  namespace: 'greeter',
  values: { greeting: `Orders go to ${orders.queueName}`, replicas: 2 },
  wait: true,
});

new ClusterRole(shop, 'PodReader', {
  davit,
  metadata: { name: 'pod-reader' },
  rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get', 'list', 'watch'] }],
});

new CsiDriver(shop, 'Storage', { davit, metadata: { name: 'storage.example.com' }, spec: { attachRequired: false } });

new NodeTemplate(shop, 'Droplets', {
  davit,
  name: 'workers',
  digitaloceanConfig: { accessToken: SecretValue.secretsManager('shop/digitalocean').unsafeUnwrap(), region: 'fra1' },
});

new Pool(shop, 'Workers', {
  davit,
  clusterId: 'fr-par/11111111-2222-4333-8444-555555555555',
  nodeType: 'DEV1-M',
  size: 2,
  options: { timeouts: { create: '20m' } },
  serviceTimeout: Duration.minutes(30),
});
