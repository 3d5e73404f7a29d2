import { join } from 'node:path';
import { afterAll, describe, expect, inject, test } from 'vitest';
import { cloudFormationFor, custom } from '../support/cloudformation/stack.ts';
import { apiAt, connectionTo, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';

const cluster = sharedCluster();
const relay = await startRelay(cluster, join(temporaryFolder(), 'kubeconfig'));
const davit = await startDavit({ connections: { kubernetes: connectionTo(relay) } });
afterAll(async () => {
  await davit.stop();
  relay.close();
});
const stackNamed = await cloudFormationFor(inject('davit'));

const roles = '/apis/rbac.authorization.k8s.io/v1/clusterroles';
const type = 'kubernetes_cluster_role';
const reading = (resource: string) => [{ verbs: ['get'], apiGroups: [''], resources: [resource] }];
const role = (generateName: string, resource = 'pods', options = {}) => ({
  type,
  properties: { metadata: { generateName }, rules: reading(resource) },
  options,
});
const nameOf = async (resource: string) => (await davit.get(resource)).outputs.name;
const nameIn = ({ changes }) => changes[0].id.split('/').at(-1);
const namesWith = async (prefix: string) =>
  (await cluster.get(roles)).items.map(({ metadata }) => metadata.name).filter((name) => name.startsWith(prefix));
const strangerNamed = (name: string) => cluster.post(roles, { metadata: { name }, rules: reading('secrets') });

/** Acts on the first real write to a role with this prefix. */
function atFirstWrite(prefix: string, act) {
  relay.meddle = ({ writes, path }) => {
    const name = decodeURIComponent(path.slice(roles.length + 1));
    if (!writes || !name.startsWith(prefix)) return undefined;
    relay.meddle = () => undefined;
    return act(name);
  };
}

describe("a role's generated name", () => {
  test('stays through an update, a refresh, a rollback, a replacement and a deletion by hand', async () => {
    await succeeds(davit.apply('stays', role('gen:stays-')));
    const name = await nameOf('stays');
    expect(name).toMatch(/^gen:stays-[a-z\d]{5}$/);
    expect((await succeeds(davit.apply('stays', role('gen:stays-')))).summary).toEqual({ unchanged: 1 });
    expect((await succeeds(davit.apply('stays', role('gen:stays-', 'nodes')))).summary).toEqual({ update: 1 });
    expect((await succeeds(davit.refresh('stays'))).summary).toEqual({ unchanged: 1 });
    expect((await succeeds(davit.rollback('stays'))).summary).toEqual({ update: 1 });
    const forceReplace = [`rbac.authorization.k8s.io/ClusterRole/_/${name}`];
    const replacing = role('gen:stays-', 'pods', { forceReplace });
    expect((await succeeds(davit.apply('stays', replacing))).summary).toEqual({ replace: 1 });

    await cluster.delete(`${roles}/${name}`);
    expect(nameIn(await succeeds(davit.refresh('stays')))).toBe(name);
    await succeeds(davit.apply('stays'));
    expect([await nameOf('stays'), await namesWith('gen:stays-')]).toEqual([name, [name]]);
    await succeeds(davit.delete('stays'));
    expect(await namesWith('gen:stays-')).toEqual([]);
  });

  test("changes with the prefix, which the revisions' diff shows", async () => {
    await succeeds(davit.apply('prefix', role('gen-prefix-a-')));
    expect((await succeeds(davit.apply('prefix', role('gen-prefix-b-')))).summary).toEqual({ create: 1, delete: 1 });
    expect(await namesWith('gen-prefix-')).toEqual([await nameOf('prefix')]);
    expect(await nameOf('prefix')).toMatch(/^gen-prefix-b-/);
    expect((await davit.request('GET', '/v1/resources/prefix/diff?from=1')).body.changes).toMatchObject([
      { fields: [{ path: '/metadata/generateName', before: 'gen-prefix-a-', after: 'gen-prefix-b-' }] },
    ]);

    await succeeds(davit.rollback('prefix'));
    expect(await namesWith('gen-prefix-')).toEqual([expect.stringMatching(/^gen-prefix-a-/)]);
  });

  test('stays when a change of the prefix fails and is rolled back', async () => {
    await succeeds(davit.apply('undone', role('gen-undone-a-')));
    const { name, uid } = (await davit.get('undone')).outputs;
    atFirstWrite('gen-undone-b-', () => 403);
    const { rollback } = await davit.apply('undone', role('gen-undone-b-', 'pods', { onFailure: 'rollback' }));
    expect([rollback, await namesWith('gen-undone-')]).toEqual(['succeeded', [name]]);
    expect((await davit.get('undone')).outputs).toMatchObject({ name, uid });
  });

  test('is the one that a reviewed plan showed', async () => {
    const plan = await succeeds(davit.plan('reviewed', role('gen-reviewed-')));
    await succeeds(davit.run('PUT', `reviewed?plan=${plan.id}`));
    expect(await namesWith('gen-reviewed-')).toEqual([nameIn(plan)]);
  });

  test('is not generated twice when the answer to the create is lost', async () => {
    atFirstWrite('gen-lost-', () => 'lose');
    await succeeds(davit.apply('lost', role('gen-lost-')));
    expect(await namesWith('gen-lost-')).toEqual([await nameOf('lost')]);
  });

  test('is used again by the apply that follows a failed one', async () => {
    atFirstWrite('gen-again-', () => 403);
    const failed = await davit.apply('again', role('gen-again-'));
    expect(failed.error.code).toBe('AccessDenied');
    await succeeds(davit.apply('again', role('gen-again-')));
    expect(await namesWith('gen-again-')).toEqual([nameIn(failed)]);
  });

  test('is recognized after an import of a role whose name the server generated', async () => {
    const { properties } = role('gen-imported-');
    const { name } = (await cluster.post(roles, properties)).metadata;
    await succeeds(davit.import('imported', { type, ids: [name] }));
    expect((await davit.get('imported')).properties).toEqual({ ...properties, metadata: { name } });
    expect((await succeeds(davit.apply('imported', role('gen-imported-')))).summary).toEqual({ unchanged: 1 });
    expect(await namesWith('gen-imported-')).toEqual([name]);
  });

  test("is new for a stack's renamed logical ID, and the old role goes", async () => {
    const stack = stackNamed('generated-roles');
    const resource = custom({ Type: type, Properties: role('gen-stack-').properties });
    await stack.deploy({ Resources: { Old: resource } });
    const before = await namesWith('gen-stack-');
    const { requests } = await stack.deploy({ Resources: { New: resource } });
    expect(requests).toEqual(['Create New SUCCESS', 'Delete Old SUCCESS']);
    const { name } = (await apiAt(inject('davit')).get(stack.get('New'))).outputs;
    expect(await namesWith('gen-stack-')).toEqual([name]);
    expect(before).not.toContain(name);
  });
});

describe("someone else's role with the generated name is left alone, even with adopt,", () => {
  const adopting = (prefix: string) => role(prefix, 'pods', { adopt: true });

  test('if it comes after a reviewed plan', async () => {
    const plan = await succeeds(davit.plan('stale', adopting('gen-stale-')));
    const stranger = await strangerNamed(nameIn(plan));
    await fails(davit.run('PUT', `stale?plan=${plan.id}`), 'ResourceConflict');
    expect(await cluster.get(`${roles}/${nameIn(plan)}`)).toEqual(stranger);
    expect(await namesWith('gen-stale-')).toHaveLength(1);
  });

  test('if it comes just before the create', async () => {
    let stranger: { metadata: { name: string } };
    atFirstWrite('gen-raced-', async (name: string) => {
      stranger = await strangerNamed(name);
    });
    expect(await fails(davit.apply('raced', adopting('gen-raced-')), 'AlreadyExists')).toContain('Change generateName');
    await succeeds(davit.apply('raced', adopting('gen-raced-again-')));
    await succeeds(davit.delete('raced'));
    expect(await cluster.get(`${roles}/${stranger.metadata.name}`)).toEqual(stranger);
  });

  test('if it took the place of ours, until it is declared by its name', async () => {
    await succeeds(davit.apply('ousted', adopting('gen-ousted-')));
    const name = await nameOf('ousted');
    await cluster.delete(`${roles}/${name}`);
    const stranger = await strangerNamed(name);
    await fails(davit.apply('ousted', adopting('gen-ousted-')), 'AlreadyExists');
    expect(await cluster.get(`${roles}/${name}`)).toEqual(stranger);

    const named = { type, properties: { metadata: { name }, rules: reading('pods') }, options: { adopt: true } };
    expect(Object.values(actionsOf(await succeeds(davit.apply('ousted', named))))).toEqual(['adopt']);
    expect((await succeeds(davit.apply('ousted', role('gen-ousted-')))).summary).toEqual({ unchanged: 1 });
  });
});
