import { expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();
const apiVersion = 'rbac.authorization.k8s.io/v1';

test('an aggregated ClusterRole that is deleted with the roles that feed it does not come back', async () => {
  for (let round = 0; round < 12; round++) {
    const name = `gathering-${round}`;
    const labels = { feeds: name };
    const feeders = [...'abcde'].map((letter) => ({
      apiVersion,
      kind: 'ClusterRole',
      metadata: { name: `${name}-${letter}`, labels },
      rules: [{ nonResourceURLs: [`/${letter}`], verbs: ['get'] }],
    }));
    const aggregationRule = { clusterRoleSelectors: [{ matchLabels: labels }] };
    const gatherer = { apiVersion, kind: 'ClusterRole', metadata: { name }, aggregationRule };
    await succeeds(davit.apply(name, manifest([...feeders, gatherer])));
    await expect
      .poll(async () => (await cluster.get(`/apis/${apiVersion}/clusterroles/${name}`)).rules)
      .toHaveLength(5);
    await succeeds(davit.delete(name));
  }
  const { items } = await cluster.get(`/apis/${apiVersion}/clusterroles`);
  expect(items.map(({ metadata }) => metadata.name).filter((name) => name.startsWith('gathering-'))).toEqual([]);
});
