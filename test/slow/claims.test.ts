import fc from 'fast-check';
import { expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, paths } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

const names = ['w', 'x', 'y', 'z'];
const resources = ['a', 'b', 'c'];
const resource = fc.constantFrom(...resources);
const applying = fc.record({
  resource,
  adopt: fc.boolean(),
  objects: fc.subarray(names, { minLength: 1 }),
  edition: fc.nat(1),
});
const command = fc.oneof({ arbitrary: applying, weight: 3 }, { arbitrary: fc.record({ resource }), weight: 1 });

/** The keys differ by resource, so that a field left behind by an earlier holder shows. */
const contentOf = ({ resource, edition }) => ({ [resource]: `edition ${edition}` });

function run(namespace: string, step) {
  const name = `${namespace}.${step.resource}`;
  if (!step.objects) return davit.delete(name);
  const objects = step.objects.map((object) => configMap(object, contentOf(step)));
  return davit.apply(name, manifest(objects, { namespace, adopt: step.adopt }));
}

async function liveIn(namespace: string) {
  const { items } = await cluster.get(paths.configMap(namespace));
  return items.filter(({ metadata }) => names.includes(metadata.name));
}

/** The rules of claims, with no store and no cluster: each object has a list of claims, and the last one holds it. */
function predict(claims, step) {
  const mine = (claim) => claim.resource === step.resource;
  const declared = step.objects ?? [];
  if (!step.adopt && declared.some((name) => claims[name].length > 0 && !claims[name].some(mine))) return undefined;
  const after = (name: string) => {
    const others = claims[name].filter((claim) => !mine(claim));
    if (!declared.includes(name)) return others;
    return step.adopt || others.length === 0
      ? [...others, step]
      : claims[name].map((claim) => (mine(claim) ? step : claim));
  };
  return Object.fromEntries(names.map((name) => [name, after(name)]));
}

test("an object exists exactly while it is claimed, with its holder's content and one UID", async () => {
  const property = fc.asyncProperty(fc.array(command, { minLength: 8, maxLength: 12 }), async (steps) => {
    const namespace = await cluster.namespace();
    let claims = Object.fromEntries(names.map((name) => [name, []]));
    let uids = {};
    for (const step of [...steps, ...resources.map((name) => ({ resource: name }))]) {
      const predicted = predict(claims, step);
      await (predicted ? succeeds(run(namespace, step)) : fails(run(namespace, step), 'AlreadyExists'));
      claims = predicted ?? claims;

      const live = await liveIn(namespace);
      const claimed = names.filter((name) => claims[name].length > 0);
      expect(live.map(({ metadata, data }) => [metadata.name, data])).toEqual(
        claimed.map((name) => [name, contentOf(claims[name].at(-1))]),
      );
      for (const { metadata } of live) expect(metadata.uid).toBe(uids[metadata.name] ?? metadata.uid);
      uids = Object.fromEntries(live.map(({ metadata }) => [metadata.name, metadata.uid]));
    }
  });
  await fc.assert(property, { seed: 20_261_225, numRuns: 8, endOnFailure: true });
});

test('that holds too when the resources act at the same time', async () => {
  const round = fc.tuple(...resources.map((name) => command.map((step) => ({ ...step, resource: name, adopt: true }))));
  const property = fc.asyncProperty(fc.array(round, { minLength: 4, maxLength: 4 }), async (rounds) => {
    const namespace = await cluster.namespace();
    for (const steps of [...rounds, resources.map((name) => ({ resource: name }))]) {
      await Promise.all(steps.map((step) => succeeds(run(namespace, step))));

      const expected = [];
      for (const name of names) {
        const claimants = steps.filter((step) => step.objects?.includes(name));
        const query = new URLSearchParams({ connection: 'kubernetes', id: `_/ConfigMap/${namespace}/${name}` });
        const { claims = [], holder } = (await davit.request('GET', `/v1/objects?${query}`)).body;
        const nameOf = (step) => `${namespace}.${step.resource}`;
        expect(claims.map((claim) => claim.resource).sort()).toEqual(claimants.map(nameOf));
        if (holder) expected.push([name, contentOf(claimants.find((step) => nameOf(step) === holder))]);
      }
      expect((await liveIn(namespace)).map(({ metadata, data }) => [metadata.name, data])).toEqual(expected);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 4, endOnFailure: true });
});
