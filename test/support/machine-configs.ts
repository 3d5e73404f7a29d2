// Rancher's machine configs on a plain cluster: a CRD, and the rights of an ordinary user.
import { writeFileSync } from 'node:fs';
import { dump } from 'js-yaml';
import { vi } from 'vitest';
import { confinedToken } from './tenants.ts';

const group = 'rke-machine-config.cattle.io';
const plural = 'amazonec2configs';

export const machineConfig = (name: string, fields = {}, metadata = {}) => ({
  apiVersion: `${group}/v1`,
  kind: 'Amazonec2Config',
  metadata: { name, ...metadata },
  region: 'eu-west-1',
  ...fields,
});

export const machineConfigPath = (namespace: string, name = '') =>
  `/apis/${group}/v1/namespaces/${namespace}/${plural}/${name}`;

/** As in Rancher, the driver's fields are at the top level, and each has a default. */
export async function installMachineConfigs(cluster) {
  const defaults = {
    region: 'us-east-1',
    instanceType: 't2.micro',
    rootSize: '16',
    accessKey: '',
    secretKey: '',
    sessionToken: '',
  };
  const properties = Object.fromEntries(
    Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value }]),
  );
  const versions = [
    { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object', properties } } },
  ];
  await cluster.send('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind: 'Amazonec2Config', plural }, versions },
  });
  await vi.waitUntil(
    async () => (await cluster.get(`/apis/${group}/v1`)) && cluster.get(machineConfigPath('default')),
    { timeout: 30_000 },
  );
}

/** Writes the kubeconfig of a user who may only create machine configs. `bind` does what Rancher does after a create. */
export async function ordinaryUser(cluster, namespace: string, kubeconfig: string) {
  const token = await confinedToken(cluster, namespace, [
    { apiGroups: [group], resources: [plural], verbs: ['create'] },
  ]);
  writeFileSync(kubeconfig, dump({ ...cluster.config, users: [{ name: 'admin', user: { token } }] }));
  const user = JSON.parse(Buffer.from(token.split('.')[1], 'base64url').toString()).sub;
  const rbac = `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}`;

  async function untilAllowed(name: string, allowed: boolean) {
    const spec = { user, resourceAttributes: { namespace, group, resource: plural, name, verb: 'get' } };
    const review = () => cluster.post('/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
    await vi.waitUntil(async () => (await review()).status.allowed === allowed, { timeout: 30_000 });
  }

  return {
    /** Waits until the config exists. */
    async bind(name: string) {
      const path = machineConfigPath(namespace, name);
      await vi.waitUntil(() => cluster.get(path), { timeout: 30_000 });
      await cluster.patch(path, {
        metadata: { annotations: { ownerBindingsCreated: 'true', 'field.cattle.io/creatorId': 'u-abcde' } },
      });
      const rules = [{ apiGroups: [group], resources: [plural], resourceNames: [name], verbs: ['*'] }];
      await cluster.post(`${rbac}/roles`, { metadata: { name }, rules });
      await cluster.post(`${rbac}/rolebindings`, {
        metadata: { name },
        roleRef: { kind: 'Role', name },
        subjects: [{ kind: 'User', name: user }],
      });
      await untilAllowed(name, true);
    },
    async unbind(name: string) {
      await Promise.all(['roles', 'rolebindings'].map((kind) => cluster.delete(`${rbac}/${kind}/${name}`)));
      await untilAllowed(name, false);
    },
  };
}
