import { vi } from 'vitest';

/** The token of a service account that has these rules in one namespace, and no right outside it. */
export async function confinedToken(
  cluster,
  namespace: string,
  rules = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }],
) {
  const rbac = `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}`;
  const accounts = `/api/v1/namespaces/${namespace}/serviceaccounts`;
  const { name } = (await cluster.post(accounts, { metadata: { generateName: 'tenant-' } })).metadata;
  await cluster.post(`${rbac}/roles`, { metadata: { name }, rules });
  const subjects = [{ kind: 'ServiceAccount', name, namespace }];
  await cluster.post(`${rbac}/rolebindings`, { metadata: { name }, roleRef: { kind: 'Role', name }, subjects });

  const [{ apiGroups, resources, verbs }] = rules;
  const resourceAttributes = { namespace, group: apiGroups[0], resource: resources[0], verb: verbs[0] };
  const spec = { user: `system:serviceaccount:${namespace}:${name}`, resourceAttributes };
  const review = () => cluster.post('/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
  await vi.waitUntil(async () => (await review()).status.allowed, { timeout: 30_000 });
  return (await cluster.post(`${accounts}/${name}/token`, { spec: { expirationSeconds: 3600 } })).status.token;
}
