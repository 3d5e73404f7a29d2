// The life of a role whose name Davit generates. A duplicate would show as a second role with the life's label.
import { expect } from 'vitest';
import { deletion, type Lives, type Step } from './lives.ts';

const roles = '/apis/rbac.authorization.k8s.io/v1/clusterroles';

/** The calls that pick the name, store it or write the role. The life ClusterRole has the rest. */
const only =
  /^(create|make again|change the prefix): (Kubernetes \w+ \S*clusterroles|(plan|create) PutItem (resource|object) )/;

export const generatedLives: Lives = {
  'generated ClusterRole'({ cluster }, life) {
    const list = async () => (await cluster.get(`${roles}?labelSelector=life%3D${life}`)).items;
    const live = async () =>
      (await list()).map(({ metadata: { uid, labels } }) => ({ key: labels.key, uid, value: '1' }));

    // The prefix has no separator, so that the wire takes the whole name for the life's, and calls compare across runs.
    function step(verb: string, key: string): Step {
      const metadata = { generateName: life + key, labels: { life, key } };
      const properties = { metadata, rules: [{ nonResourceURLs: ['/a'], verbs: ['get'] }] };
      return { verb, body: { type: 'kubernetes_cluster_role', properties }, leaves: { [key]: '1' } };
    }

    let name: string;
    const again: Step = {
      ...step('make again', 'a'),
      async byHand() {
        name = (await list())[0].metadata.name;
        await cluster.delete(`${roles}/${name}`);
      },
      check: async () => expect((await list())[0].metadata.name, 'the name').toBe(name),
    };
    return { live, only, steps: [step('create', 'a'), again, step('change the prefix', 'b'), deletion] };
  },
};
