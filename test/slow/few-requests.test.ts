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

it('knows a CRD to be unchanged from the metadata that its create gave back', async () => {
  const declared = manifest([widgetDefinition('few-requests.example.com')]);
  await succeeds(davit.apply('definition', declared));
  const { requests } = await requestsOf(() => davit.apply('definition', declared));
  expect(requests.filter(({ method }) => method !== 'GET')).toEqual([]);
});
