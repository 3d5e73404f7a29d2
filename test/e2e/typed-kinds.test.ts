import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster } from '../support/davit.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

const roles = '/apis/rbac.authorization.k8s.io/v1/clusterroles';
const drivers = '/apis/storage.k8s.io/v1/csidrivers';
const role = (properties, options?) => ({ type: 'kubernetes_cluster_role', properties, options });
const driver = (properties, options?) => ({ type: 'kubernetes_csi_driver', properties, options });
const reading = (resource: string) => ({ verbs: ['get'], apiGroups: [''], resources: [resource] });
const changeOf = async (pending) => (await succeeds(pending)).changes[0];
const outputsOf = async (name: string) => (await davit.get(name)).outputs;
const unchanged = { action: 'unchanged', fields: [] };

describe.concurrent('kubernetes_cluster_role', () => {
  test('is planned, created, updated in place and deleted', async () => {
    const metadata = { name: 'typed:life', labels: { team: 'a' }, annotations: { note: 'b' } };
    const path = `${roles}/typed:life`;
    const first = role({ metadata, rules: [reading('pods')] });
    expect(actionsOf(await succeeds(davit.plan('role-life', first)))).toEqual({
      'rbac.authorization.k8s.io/ClusterRole/_/typed:life': 'create',
    });
    expect(await cluster.get(path)).toBeUndefined();

    await succeeds(davit.apply('role-life', first));
    const made = await cluster.get(path);
    const { uid, resourceVersion } = made.metadata;
    expect(made).toMatchObject({ metadata, rules: [reading('pods')] });
    expect(await outputsOf('role-life')).toEqual({ name: 'typed:life', uid, generation: 0, resourceVersion });

    await succeeds(davit.apply('role-life', role({ metadata: { name: 'typed:life' }, rules: [reading('nodes')] })));
    const updated = await cluster.get(path);
    expect([updated.metadata.uid, updated.metadata.labels, updated.rules]).toEqual([
      uid,
      undefined,
      [reading('nodes')],
    ]);

    await succeeds(davit.delete('role-life'));
    expect(await cluster.get(path)).toBeUndefined();
  });

  test("means the same in Terraform's spelling", async () => {
    const rule = [
      { verbs: ['get'], api_groups: [''], resources: ['pods'], resource_names: [], non_resource_urls: [] },
      { verbs: ['get'], non_resource_urls: ['/healthz'] },
    ];
    const properties = { metadata: [{ name: 'typed-spelling', labels: {} }], rule, aggregation_rule: [] };
    await succeeds(davit.apply('role-spelling', { type: 'kubernetes_cluster_role_v1', properties }));

    const rules = [reading('pods'), { verbs: ['get'], nonResourceURLs: ['/healthz'] }];
    expect((await cluster.get(`${roles}/typed-spelling`)).rules).toEqual(rules);
    const camelCase = role({ metadata: { name: 'typed-spelling' }, rules });
    expect(await changeOf(davit.plan('role-spelling', camelCase))).toMatchObject(unchanged);
  });

  test('has aggregated rules as an output, never sent and never drift', async ({ expect }) => {
    const part = (name: string, labels) => cluster.post(roles, { metadata: { name, labels }, rules: [reading(name)] });
    await part('typed-part-a', { 'typed-part': 'a' });
    const clusterRoleSelectors = [
      { matchLabels: { 'typed-part': 'a' } },
      { matchExpressions: [{ key: 'typed-part', operator: 'In', values: ['b'] }] },
    ];
    const properties = { metadata: { name: 'typed-sum' }, aggregationRule: { clusterRoleSelectors } };
    const { warnings } = await succeeds(davit.apply('role-sum', role({ ...properties, rules: [reading('secrets')] })));
    expect(warnings).toEqual([expect.stringContaining('its declared rules are not sent')]);
    expect((await outputsOf('role-sum')).rules).toEqual([reading('typed-part-a')]);

    await part('typed-part-b', { 'typed-part': 'b' });
    await expect.poll(async () => (await cluster.get(`${roles}/typed-sum`)).rules).toHaveLength(2);
    expect(await changeOf(davit.refresh('role-sum'))).toMatchObject(unchanged);
    expect((await outputsOf('role-sum')).rules).toEqual([reading('typed-part-a'), reading('typed-part-b')]);
  });

  test('goes from rules of its own to aggregation and back', async () => {
    const metadata = { name: 'typed-turn' };
    const labels = { 'typed-turn': 'yes' };
    await cluster.post(roles, { metadata: { name: 'typed-turn-part', labels }, rules: [reading('nodes')] });
    const own = role({ metadata, rules: [reading('pods')] });
    await succeeds(davit.apply('role-turn', own));

    const aggregationRule = { clusterRoleSelectors: [{ matchLabels: labels }] };
    await succeeds(davit.apply('role-turn', role({ metadata, aggregationRule })));
    expect((await outputsOf('role-turn')).rules).toEqual([reading('nodes')]);

    await succeeds(davit.apply('role-turn', own));
    const live = await cluster.get(`${roles}/typed-turn`);
    expect([live.aggregationRule, live.rules]).toEqual([undefined, [reading('pods')]]);
  });

  test('leaves live rules alone when it declares none', async () => {
    const metadata = { name: 'typed-neither' };
    const path = `${roles}/typed-neither`;
    await succeeds(davit.apply('role-neither', role({ metadata, rules: [reading('pods')] })));
    await succeeds(davit.apply('role-neither', role({ metadata: { ...metadata, labels: { a: 'b' } } })));
    expect((await cluster.get(path)).rules).toEqual([reading('pods')]);

    await cluster.kubectl(['patch', 'clusterrole', metadata.name, '-p', JSON.stringify({ rules: [reading('nodes')] })]);
    expect(await changeOf(davit.refresh('role-neither'))).toMatchObject(unchanged);
    await succeeds(davit.apply('role-neither', role({ metadata })));
    expect((await cluster.get(path)).rules).toEqual([reading('nodes')]);
  });

  test('reports drift, corrects it, and is made again when it has vanished', async () => {
    const path = `${roles}/typed-drift`;
    await succeeds(davit.apply('role-drift', role({ metadata: { name: 'typed-drift' }, rules: [reading('pods')] })));
    const edited = await cluster.patch(path, { rules: [reading('secrets')] });
    expect(await changeOf(davit.refresh('role-drift'))).toMatchObject({
      action: 'update',
      fields: [{ path: expect.stringMatching(/^\/rules/), manager: 'someone' }],
    });
    expect((await outputsOf('role-drift')).resourceVersion).toBe(edited.metadata.resourceVersion);
    await succeeds(davit.apply('role-drift'));
    expect((await cluster.get(path)).rules).toEqual([reading('pods')]);

    await cluster.delete(path);
    expect((await changeOf(davit.apply('role-drift'))).action).toBe('create');
    expect((await outputsOf('role-drift')).uid).toBe((await cluster.get(path)).metadata.uid);
  });

  test('is imported as it is, not as it was last applied, and then plans no change', async () => {
    const name = 'typed:import';
    const type = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' };
    const applied = { ...type, metadata: { name, labels: { declared: 'a' } }, rules: [reading('pods')] };
    await cluster.kubectl(['apply', '-f', '-'], JSON.stringify(applied));
    await cluster.kubectl(['label', 'clusterrole', name, 'added=b']);
    await cluster.patch(`${roles}/${name}`, { metadata: { labels: { theirs: 'c' } }, rules: [reading('nodes')] });

    await succeeds(davit.import('role-import', { type: 'kubernetes_cluster_role', ids: [name] }));
    const { properties } = await davit.get('role-import');
    expect(properties).toEqual({
      metadata: { name, labels: { declared: 'a', added: 'b' } },
      rules: [reading('nodes')],
    });
    expect(await changeOf(davit.plan('role-import', role(properties)))).toMatchObject(unchanged);

    await succeeds(davit.apply('role-import', role({ ...properties, metadata: { name } })));
    expect((await cluster.get(`${roles}/${name}`)).metadata.labels).toEqual({ theirs: 'c' });
  });

  test.for([
    ['aggregated', { aggregationRule: { clusterRoleSelectors: [{ matchLabels: { 'typed-none': 'a' } }] } }],
    ['empty', {}],
  ])('is imported without rules when %s', async ([which, content]) => {
    const name = `typed-import-${which}`;
    await cluster.post(roles, { metadata: { name }, ...content });
    await succeeds(davit.import(name, { type: 'kubernetes_cluster_role', ids: [name] }));
    expect((await davit.get(name)).properties).toEqual({ metadata: { name }, ...content });
    expect(await changeOf(davit.plan(name))).toMatchObject(unchanged);
  });

  test('cannot be imported if it does not exist', async () => {
    const importing = davit.import('role-missing', { type: 'kubernetes_cluster_role', ids: ['typed-missing'] });
    expect(await fails(importing, 'NotFound')).toContain('ClusterRole/_/typed-missing');
  });
});

describe.concurrent('kubernetes_csi_driver', () => {
  test('is created with every field, updated in place and deleted', async () => {
    const metadata = { name: 'life.example.com' };
    const path = `${drivers}/life.example.com`;
    const spec = {
      attachRequired: false,
      podInfoOnMount: true,
      volumeLifecycleModes: ['Persistent', 'Ephemeral'],
      fsGroupPolicy: 'File',
      storageCapacity: true,
      requiresRepublish: true,
      tokenRequests: [{ audience: 'vault', expirationSeconds: 600 }],
      seLinuxMount: true,
    };
    await succeeds(davit.apply('driver-life', driver({ metadata, spec })));
    const made = await cluster.get(path);
    expect(made.spec).toEqual(spec);

    const fewer = driver({ metadata, spec: { ...spec, storageCapacity: false, tokenRequests: [] } });
    expect((await changeOf(davit.apply('driver-life', fewer))).action).toBe('update');
    const { metadata: now, spec: live } = await cluster.get(path);
    expect(live).toEqual({ ...spec, storageCapacity: false, tokenRequests: undefined });
    expect(await outputsOf('driver-life')).toEqual({
      ...metadata,
      uid: made.metadata.uid,
      generation: now.generation,
      resourceVersion: now.resourceVersion,
    });

    await succeeds(davit.delete('driver-life'));
    expect(await cluster.get(path)).toBeUndefined();
  });

  test('is replaced when attach_required changes, but not when it is left out', async () => {
    const metadata = [{ name: 'replace.example.com' }];
    const path = `${drivers}/replace.example.com`;
    await succeeds(davit.apply('driver-replace', { type: 'kubernetes_csi_driver_v1', properties: { metadata } }));
    const before = await cluster.get(path);

    const detached = { metadata, spec: [{ attach_required: false }] };
    await fails(davit.apply('driver-replace', driver(detached, { replace: 'never' })), 'NotUpdatable');
    expect(await changeOf(davit.apply('driver-replace', driver(detached)))).toMatchObject({
      action: 'replace',
      forcedBy: ['/spec/attachRequired'],
    });
    const after = await cluster.get(path);
    expect(after.metadata.uid).not.toBe(before.metadata.uid);

    await succeeds(davit.apply('driver-replace', driver({ metadata })));
    expect(await cluster.get(path)).toMatchObject({
      metadata: { uid: after.metadata.uid },
      spec: { attachRequired: false },
    });
  });

  test('keeps its generated name until the prefix changes', async () => {
    const generated = (prefix: string, labels = {}) => driver({ metadata: { generate_name: prefix, labels } });
    await succeeds(davit.apply('driver-generated', generated('first-')));
    const { name, uid } = await outputsOf('driver-generated');
    expect(name).toMatch(/^first-\w{5}$/);

    await succeeds(davit.apply('driver-generated', generated('first-', { a: 'b' })));
    expect((await cluster.get(`${drivers}/${name}`)).metadata).toMatchObject({ uid, labels: { a: 'b' } });

    await succeeds(davit.apply('driver-generated', generated('second-')));
    expect((await outputsOf('driver-generated')).name).toMatch(/^second-\w{5}$/);
    expect(await cluster.get(`${drivers}/${name}`)).toBeUndefined();
  });

  test('plans no change after an import, for its imported properties and for those that made it', async () => {
    const original = { metadata: { generateName: 'imported-' }, spec: { attachRequired: false, podInfoOnMount: true } };
    const { name } = (await cluster.post(drivers, original)).metadata;
    const ids = [`storage.k8s.io/CSIDriver/_/${name}`];
    await succeeds(davit.import('driver-import', { type: 'kubernetes_csi_driver', ids }));

    const { properties } = await davit.get('driver-import');
    expect(properties).toMatchObject({ metadata: { name }, spec: original.spec });
    for (const declared of [properties, original]) {
      expect((await succeeds(davit.plan('driver-import', driver(declared)))).changes).toMatchObject([unchanged]);
    }
  });

  test('reports a field that a person set as drift, and resets it', async () => {
    const name = 'drift.example.com';
    await succeeds(davit.apply('driver-drift', driver({ metadata: { name }, spec: { attachRequired: true } })));
    await cluster.kubectl(['patch', 'csidriver', name, '-p', '{"spec":{"requiresRepublish":true}}']);
    expect((await changeOf(davit.refresh('driver-drift'))).fields).toEqual([
      { path: '/spec/requiresRepublish', before: true, after: false, manager: 'kubectl-patch' },
    ]);
    await succeeds(davit.apply('driver-drift'));
    expect((await cluster.get(`${drivers}/${name}`)).spec.requiresRepublish).toBe(false);
  });
});
