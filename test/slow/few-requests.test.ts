// How many requests the cluster gets, which over a real link is most of an operation's time.
import { afterAll, expect, it } from 'vitest';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, namespaceObject, paths, widgetDefinition } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';

const cluster = sharedCluster();
const relay = await startRelay(cluster, `${temporaryFolder()}/kubeconfig`);
const davit = await startDavit({ connections: { kubernetes: connectionTo(relay) } });
afterAll(() => Promise.all([davit.stop(), relay.close()]));

async function requestsOf(work: () => Promise<unknown>) {
  relay.requests.length = 0;
  return { operation: await succeeds(work()), requests: [...relay.requests] };
}

it("finds what a Namespace holds without asking for each API group's kinds", async () => {
  const namespace = 'few-requests';
  await succeeds(davit.apply('space', manifest([namespaceObject(namespace), configMap('own')], { namespace })));
  await cluster.post(paths.configMap(namespace), configMap('stranger'));
  const { operation, requests } = await requestsOf(() => davit.run('POST', 'space/plan?delete=true'));
  expect(operation.changes.at(-1).cascade).toEqual([`_/ConfigMap/${namespace}/stranger`]);
  const discovery = requests.map(({ path }) => path).filter((path) => /^\/apis(\/[^/]+){0,2}$/.test(path));
  // What other tests leave in the cluster, such as an aggregated API that is down, may take requests for other groups.
  expect(discovery.filter((path) => /^\/apis($|\/(rbac|networking|policy|discovery))/.test(path))).toEqual(['/apis']);
});

it('asks once for the kinds of a built-in group, and reads five objects of a kind with one list', async () => {
  const namespace = await cluster.namespace();
  const role = (name: string) => ({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata: { name } });
  const declared = manifest([...'abcde'].map(role), { namespace });
  await succeeds(davit.apply('roles', declared));
  const { operation, requests } = await requestsOf(() => davit.apply('roles', declared));
  expect(operation.summary).toEqual({ unchanged: 5 });
  expect(requests.map(({ path }) => path).sort()).toEqual([
    '/api/v1/namespaces/kube-system',
    '/apis/rbac.authorization.k8s.io/v1',
    `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}/roles`,
  ]);
});

it("waits for a CRD's deletion from the server's cache, and takes only a current read as proof that it is gone", async () => {
  const definition = widgetDefinition('lingering.example.com');
  const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${definition.metadata.name}`;
  await succeeds(davit.apply('lingering', manifest([definition])));
  await cluster.patch(path, { metadata: { finalizers: ['example.com/hold'] } });
  let cachedReads = 0;
  relay.meddle = (_request, { url }) => {
    if (/definitions\?.*resourceVersion=0/.test(url)) cachedReads++;
  };
  const deleting = requestsOf(() => davit.run('DELETE', 'lingering'));
  await expect.poll(() => cachedReads, { timeout: 20_000 }).toBeGreaterThan(3);
  await cluster.patch(path, { metadata: { finalizers: null } });
  const { requests } = await deleting;
  expect(requests.at(-1)).toMatchObject({ method: 'GET', path });
  expect(await cluster.get(path)).toBeUndefined();
});

it('knows a CRD to be unchanged from the metadata that its create gave back', async () => {
  const declared = manifest([widgetDefinition('few-requests.example.com')]);
  await succeeds(davit.apply('definition', declared));
  const { requests } = await requestsOf(() => davit.apply('definition', declared));
  expect(requests.filter(({ method }) => method !== 'GET')).toEqual([]);
});
