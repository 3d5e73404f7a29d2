import { writeFileSync } from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { inNamespace, member, platformOn, statusesOf } from '../support/groups.ts';
import {
  claim,
  configMap,
  deployment,
  namespaceObject,
  paths,
  secret,
  widget,
  widgetDefinition,
} from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';
import { chartsOn, hook, templated } from '../support/releases.ts';

const cluster = sharedCluster();
const { chart } = chartsOn(cluster);
const secretFile = `${temporaryFolder()}/secret`;
writeFileSync(secretFile, 'planted-secret');
const open = { ...connectionTo(cluster), showForeignValues: true };
const davit = await startDavit({
  connections: {
    staging: open,
    prod: open,
    closed: connectionTo(cluster),
    guarded: { ...open, allow: ['*:dns', 'team-*'] },
  },
  secrets: { db: { file: secretFile, allow: ['*:dns', 'team-*'] } },
});
afterAll(davit.stop);

const both = ['staging', 'prod'];
const map = (name: string, key = 'value', more = {}) => member([configMap(name, { key })], more);
const broken = deployment('broken', { image: 'unpullable.invalid/app' });
const quickly = { timeouts: { create: '3s', update: '3s' } };
/** No pod uses these claims, so they stay pending. */
const withClaim = (objects, more = {}) =>
  member(objects, { options: { waitFor: [{ kind: 'PersistentVolumeClaim', for: 'create' }] }, ...more });
const outputs = { value: { path: '/data/key' } };
const operationOf = async ({ operation }) => (await davit.request('GET', `/v1/operations/${operation}`)).body;
const uidOf = async (find, path, name: string) => (await find(path, name)).metadata.uid;
const release = ({ archive }, properties = {}, more = {}) => ({
  type: 'helm_release',
  properties: { chart: 'demo', archive, namespace: inNamespace, ...properties },
  ...more,
});

describe.concurrent('a rollout', () => {
  test('stops what depends on a failure and every later wave, and goes on when applied again', async () => {
    const { group, live } = await platformOn(cluster, both);
    const declaring = (app) =>
      group({
        app: member([app], { options: quickly }),
        after: map('after', 'value', { dependsOn: ['app'] }),
        beside: map('beside'),
      });
    const failed = await davit.apply('stopped', declaring(broken));
    expect(await fails(failed, 'NotStabilized')).toMatch(
      /^stopped:staging:app: .*Deployment.*\nNot started: stopped:staging:after/s,
    );
    expect(statusesOf(failed)).toEqual({
      ...{ 'staging:app': 'failed', 'staging:beside': 'succeeded', 'staging:after': 'skipped' },
      ...{ 'prod:app': 'skipped', 'prod:beside': 'skipped', 'prod:after': 'skipped' },
    });
    expect(await live('beside', 'prod')).toBeUndefined();
    expect(await davit.get('stopped')).toMatchObject({
      status: 'failed',
      health: { state: 'degraded', reason: expect.stringMatching(/^stopped:staging:app: /) },
    });

    const again = await succeeds(davit.apply('stopped', group({ app: map('app'), beside: map('beside') })));
    expect(again.summary).toEqual({ update: 1, unchanged: 1, create: 2, delete: 2 });
    expect((await davit.get('stopped')).members.map(({ key }) => key)).toEqual(['app', 'beside', 'app', 'beside']);
  });

  test('runs no more members at once than parallel says', async () => {
    const { group } = await platformOn(cluster);
    const members = Object.fromEntries(['a', 'b', 'c', 'd', 'e'].map((key) => [key, map(key)]));
    const { changes } = await succeeds(davit.apply('limited', group(members, { parallel: 2 })));
    const spans = await Promise.all(changes.map(operationOf));
    const atOnce = spans.map(
      ({ createdAt: at }) => spans.filter((one) => one.createdAt <= at && at < one.finishedAt).length,
    );
    expect(Math.max(...atOnce)).toBe(2);
  });

  test('leaves production alone if staging degrades during the soak, and soaks no wave twice', async () => {
    const { group, live, namespaces } = await platformOn(cluster, both);
    const declaring = group({ app: map('app') }, { soak: '4s' });
    const soaking = await davit.follow(await davit.begin('soaked', declaring), ({ message }) =>
      /^Soaking staging/.test(message),
    );
    await cluster.delete(paths.configMap(namespaces.staging, 'app'));
    expect(await fails(davit.follow(soaking), 'NotStabilized')).toMatch(
      /^soaked:staging:app: It is degraded: .*missing/,
    );
    expect(await live('app', 'prod')).toBeUndefined();

    const [staging, prod] = await Promise.all((await succeeds(davit.apply('soaked'))).changes.map(operationOf));
    expect(Date.parse(prod.createdAt) - Date.parse(staging.finishedAt)).toBeGreaterThanOrEqual(4000);
    await cluster.delete(paths.configMap(namespaces.prod, 'app'));
    await succeeds(davit.apply('soaked', group({ app: map('app') }, { soak: '1h' })));
    expect(await live('app', 'prod')).toBe('value');
  });

  test('is cancelled together with its running members, and times out with their reasons', async () => {
    const { group } = await platformOn(cluster, both);
    const running = await davit.follow(await davit.begin('halted', group({ app: member([broken]) })), ({ waitingOn }) =>
      waitingOn.some(({ reason }) => reason.includes('Deployment')),
    );
    await davit.request('POST', `/v1/operations/${running.id}/cancel`);
    const ended = await davit.follow(running);
    expect([ended.status, statusesOf(ended)]).toEqual([
      'cancelled',
      { 'staging:app': 'cancelled', 'prod:app': 'skipped' },
    ]);
    const timeouts = { create: '12s' };
    expect(await fails(davit.apply('halted', { options: { timeouts } }), 'NotStabilized')).toMatch(
      /halted:staging:app: .*Deployment/,
    );
    await succeeds(davit.delete('halted'));
    expect(await davit.get('halted:staging:app')).toBeUndefined();
  });

  test('with only, writes to nothing else and removes nothing', async () => {
    const { group, live } = await platformOn(cluster, both);
    await succeeds(davit.apply('partial', group({ a: map('a', '1'), b: map('b', '1'), old: map('old') })));
    const declaring = (only) => group({ a: map('a', '2'), b: map('b', '2') }, { options: { only } });
    expect(actionsOf(await succeeds(davit.apply('partial', declaring(['prod', 'a']))))).toEqual({
      'partial:prod:a': 'update',
    });
    expect([await live('a'), await live('a', 'prod'), await live('b', 'prod'), await live('old', 'prod')]).toEqual([
      '1',
      '2',
      '1',
      'value',
    ]);
    expect(await fails(davit.apply('partial', declaring(['prd'])), 'InvalidRequest')).toContain(
      'no connection or member prd',
    );
    expect((await succeeds(davit.apply('partial'))).summary).toEqual({ update: 3, unchanged: 1, delete: 2 });
  });

  test("makes a member with a connection of its own once, in that connection's wave", async () => {
    const { group } = await platformOn(cluster, both);
    const resources = {
      once: map('once', 'value', { connection: 'prod' }),
      app: member([broken], { options: quickly }),
    };
    expect(statusesOf(await davit.apply('single', group(resources)))).toEqual({
      'staging:app': 'failed',
      'prod:once': 'skipped',
      'prod:app': 'skipped',
    });
  });
});

describe.concurrent('a plan', () => {
  test('leaves unchecked what needs a CRD from another member, and its apply then makes both', async () => {
    const { group, find } = await platformOn(cluster);
    const schema = (...names: string[]) => ({
      type: 'object',
      properties: {
        spec: { type: 'object', properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])) },
      },
    });
    const declaring = (spec) =>
      group({
        crd: member([widgetDefinition('grouped.test', { schema: schema(...Object.keys(spec)) })]),
        instances: member([widget('grouped.test/v1', 'one', spec)], {
          dependsOn: ['crd'],
          options: { waitFor: [{ kind: 'Widget', for: 'create' }] },
        }),
      });
    for (const spec of [{ size: 'small' }, { size: 'small', colour: 'red' }]) {
      const plan = await succeeds(davit.plan('kinds', declaring(spec)));
      expect(plan.changes.map(({ unchecked }) => unchecked)).toEqual([undefined, expect.stringContaining('Widget')]);
      await succeeds(davit.apply(`kinds?plan=${plan.id}`));
      expect((await find((namespace, name) => paths.widget('grouped.test/v1', namespace, name), 'one')).spec).toEqual(
        spec,
      );
    }
    const plan = await succeeds(davit.plan('kinds'));
    expect(plan.summary).toEqual({ unchanged: 2 });
    await succeeds(davit.delete('kinds'));
    expect(await cluster.get(paths.definition('grouped.test'))).toBeUndefined();
  });

  test('that is stale on production writes nothing on staging either, and is applied only once', async () => {
    const { group, live, namespaces } = await platformOn(cluster, both);
    await succeeds(davit.apply('reviewed', group({ app: map('app', '1') })));
    const plan = await succeeds(davit.plan('reviewed', group({ app: map('app', '2') })));
    const setOnProd = (key: string) => cluster.patch(paths.configMap(namespaces.prod, 'app'), { data: { key } });
    await setOnProd('hot-fix');
    expect(await fails(davit.apply(`reviewed?plan=${plan.id}`), 'ResourceConflict')).toMatch(
      /is stale.*\n- reviewed:prod:app: .*\/data\/key/s,
    );
    expect(await live('app')).toBe('1');
    await setOnProd('1');
    await succeeds(davit.apply(`reviewed?plan=${plan.id}`));
    expect(await fails(davit.apply(`reviewed?plan=${plan.id}`), 'ResourceConflict')).toContain('already applied');

    const removal = await succeeds(davit.run('POST', 'reviewed/plan?delete=true'));
    await succeeds(davit.delete('reviewed', `?plan=${removal.id}`));
    expect([await live('app'), await live('app', 'prod')]).toEqual([undefined, undefined]);
  });

  test('lets a member that waited for an output only create and update', async () => {
    const { group, find } = await platformOn(cluster);
    const frozen = { ...configMap('frozen', { key: '{{davit:source.value}}' }), immutable: true };
    const declaring = (value: string) => group({ source: map('source', value, { outputs }), reader: member([frozen]) });
    await succeeds(davit.apply('waiting', declaring('one')));
    const plan = await succeeds(davit.plan('waiting', declaring('two')));
    expect(await fails(davit.apply(`waiting?plan=${plan.id}`), 'ResourceConflict')).toMatch(
      /only create and update, and would replace/,
    );
    expect((await find(paths.configMap, 'frozen')).data.key).toBe('one');

    const next = await succeeds(davit.plan('waiting', declaring('two')));
    expect(next.changes[1]).toMatchObject({ summary: { replace: 1 } });
    await succeeds(davit.apply(`waiting?plan=${next.id}`));
    expect((await find(paths.configMap, 'frozen')).data.key).toBe('two');
  });

  test('does not put in an output that has changed since, unseen', async () => {
    const { group, live, namespaces } = await platformOn(cluster);
    const source = member([configMap('source')], { outputs: { value: { path: '/data/theirs' } } });
    const setTheirs = (theirs: string) =>
      cluster.patch(paths.configMap(namespaces.staging, 'source'), { data: { theirs } });
    await succeeds(davit.apply('moved-on', group({ source: member([configMap('source')]) })));
    await setTheirs('one');
    await succeeds(davit.apply('moved-on', group({ source, reader: map('reader', '{{davit:source.value}}') })));
    const plan = await succeeds(davit.plan('moved-on'));
    await setTheirs('two');
    expect(await fails(davit.apply(`moved-on?plan=${plan.id}`), 'ResourceConflict')).toContain(
      'source.value has another value',
    );
    expect(await live('reader')).toBe('one');
  });

  test('takes no output as known from a member whose last apply failed', async () => {
    const { group, namespaces } = await platformOn(cluster);
    const declaring = (value: string, more = []) =>
      group({
        source: member([configMap('source', { key: value }), ...more], {
          outputs: { value: { id: `_/ConfigMap/${namespaces.staging}/source`, path: '/data/key' } },
          options: more.length > 0 ? quickly : {},
        }),
        reader: map('reader', '{{davit:source.value}}'),
      });
    await succeeds(davit.apply('retried', declaring('one')));
    await fails(davit.apply('retried', declaring('two', [broken])), 'NotStabilized');
    const plan = await succeeds(davit.plan('retried', declaring('two')));
    await succeeds(davit.apply(`retried?plan=${plan.id}`));
  });

  test('that left a member out does not let it be deleted unseen', async () => {
    const { group, live } = await platformOn(cluster);
    await succeeds(davit.apply('unshown', group({ app: map('app'), old: map('old') })));
    const plan = await succeeds(davit.plan('unshown', group({ app: map('app') }, { options: { only: ['app'] } })));
    const whole = davit.apply(`unshown?plan=${plan.id}&onlyDeletions=true`, group({ app: map('app') }));
    expect(await fails(whole, 'ResourceConflict')).toContain('unshown:staging:old');
    expect(await live('old')).toBe('value');
  });

  test('of two charts that share a Namespace can be applied, and an approximate one binds only its deletions', async () => {
    const shared = { namespace: 'made-by-group', createNamespace: true };
    const demo = chart([configMap('{{ .Release.Name }}')]);
    const { group } = await platformOn(cluster);
    const plan = await succeeds(
      davit.plan('sharing', group({ one: release(demo, shared), two: release(demo, shared) })),
    );
    await succeeds(davit.apply(`sharing?plan=${plan.id}`));
    expect(await cluster.get(paths.configMap('made-by-group', 'two'))).toBeDefined();

    const closed = await platformOn(cluster, ['closed']);
    const curious = closed.group({
      app: release(chart([templated('app', '(lookup "v1" "Namespace" "" "default").kind')])),
    });
    const approximate = await succeeds(davit.plan('curious', curious));
    expect(await fails(davit.apply(`curious?plan=${approximate.id}`), 'InvalidRequest')).toContain('approximate');
    await succeeds(davit.apply(`curious?plan=${approximate.id}&onlyDeletions=true`, curious));
    expect(await closed.live('app')).toBe('Namespace');
  });
});

describe.concurrent('a change to the group itself', () => {
  test.each([false, true])(
    'keeps the UIDs of a renamed member and of objects that swap members (reviewed: %s)',
    async (reviewed) => {
      const { group, find } = await platformOn(cluster);
      const name = `moving-${reviewed}`;
      const options = { protect: true };
      const apply = async (resources) => {
        const declaration = group(resources, { options });
        if (!reviewed) return succeeds(davit.apply(name, declaration));
        return succeeds(davit.apply(`${name}?plan=${(await succeeds(davit.plan(name, declaration))).id}`));
      };
      const uids = async () => [
        await uidOf(find, paths.claim, 'data'),
        await uidOf(find, paths.configMap, 'map'),
        await uidOf(find, paths.configMap, 'kept'),
      ];
      const [data, moved] = [claim('data'), configMap('map')];
      await apply({
        first: withClaim([configMap('a'), data]),
        second: member([configMap('b'), moved], { dependsOn: ['first'] }),
        old: map('kept'),
      });
      const before = await uids();

      const swapped = {
        first: member([configMap('a'), moved]),
        second: withClaim([configMap('b'), data], { dependsOn: ['first'] }),
        new: map('kept'),
      };
      await apply(swapped);
      expect(await uids()).toEqual(before);
      expect((await succeeds(davit.plan(name))).summary).toEqual({ unchanged: 3 });
      expect(await davit.get(`${name}:staging:old`)).toBeUndefined();
      expect((await davit.get(`${name}:staging:second`)).objects.map(({ keptBecause }) => keptBecause)).toEqual([
        null,
        null,
      ]);
    },
  );

  test('keeps an object whose new member fails or is left out, and deletes it with the group', async () => {
    const { group, find, live } = await platformOn(cluster);
    await succeeds(davit.apply('stranded', group({ from: member([configMap('a'), configMap('moving')]) })));
    const uid = await uidOf(find, paths.configMap, 'moving');
    const resources = {
      from: map('a'),
      gate: member([broken], { dependsOn: ['from'], options: quickly }),
      to: map('moving', 'value', { dependsOn: ['gate'] }),
    };
    await fails(davit.apply('stranded', group(resources)), 'NotStabilized');
    await succeeds(davit.apply('stranded', group(resources, { options: { only: ['from'] } })));
    expect((await succeeds(davit.refresh('stranded:staging:from'))).message).toBe('No drift');
    expect(await uidOf(find, paths.configMap, 'moving')).toBe(uid);
    await succeeds(davit.delete('stranded'));
    expect(await live('moving')).toBeUndefined();
  });

  test('keeps an object that moves from a member which could not be planned until its turn', async () => {
    const { group, find } = await platformOn(cluster);
    const check = '{{ if eq .Values.value "known-after-apply" }}{{ fail "not a real value" }}{{ end }}';
    const declaring = (value: string, inChart, more) =>
      group({
        source: map('source', value, { outputs }),
        from: release(chart([check, configMap('a'), ...inChart]), { values: { value: '{{davit:source.value}}' } }),
        ...more,
      });
    await succeeds(davit.apply('unplanned', declaring('one', [configMap('moving')], {})));
    const uid = await uidOf(find, paths.configMap, 'moving');
    await succeeds(
      davit.apply('unplanned', declaring('two', [], { to: map('moving', 'value', { dependsOn: ['from'] }) })),
    );
    expect(await uidOf(find, paths.configMap, 'moving')).toBe(uid);
  });

  test("keeps a named release's objects and generated values when its member is renamed, and runs no delete hook", async () => {
    const { group, live } = await platformOn(cluster);
    const demo = release(chart([templated('random', 'randAlphaNum 20'), hook(configMap('farewell'), 'pre-delete')]), {
      name: 'fixed',
    });
    await succeeds(davit.apply('renamed-chart', group({ old: demo })));
    const random = await live('random');
    await succeeds(davit.apply('renamed-chart', group({ new: demo })));
    expect([await live('random'), await live('farewell')]).toEqual([random, undefined]);
  });

  test('runs no delete hook of a chart whose objects have moved to another member', async () => {
    const { group, live } = await platformOn(cluster);
    const demo = release(chart([configMap('app'), hook(configMap('farewell'), 'pre-delete')]));
    await succeeds(davit.apply('unchart', group({ old: demo })));
    await succeeds(davit.apply('unchart', group({ new: map('app') })));
    expect([await live('app'), await live('farewell')]).toEqual(['value', undefined]);
  });

  test("keeps a CRD that moves into a chart's folder crds", async () => {
    const { group } = await platformOn(cluster);
    const definition = widgetDefinition('regrouped.test');
    const uid = async () => (await cluster.get(paths.definition('regrouped.test')))?.metadata.uid;
    await succeeds(davit.apply('bundled', group({ crd: member([definition]) })));
    const before = await uid();
    const bundling = release(chart([configMap('app')], { 'crds/widget.yaml': definition }));
    const plan = await succeeds(davit.plan('bundled', group({ app: bundling })));
    await succeeds(davit.apply(`bundled?plan=${plan.id}`));
    expect(await uid()).toBe(before);
  });

  test('rolls no member back past an object that moved to it, however often it fails', async () => {
    const { group, live } = await platformOn(cluster);
    await succeeds(davit.apply('relapse', group({ from: map('moving'), to: map('own') })));
    const to = member([configMap('own'), configMap('moving'), broken], { options: quickly });
    const declaring = group({ to }, { options: { onFailure: 'rollback' } });
    await fails(davit.apply('relapse', declaring), 'NotStabilized');
    await fails(davit.apply('relapse', declaring), 'NotStabilized');
    expect(await live('moving')).toBe('value');
  });

  test("does not repeat a member's options for one operation in a rollback, or an apply of what is stored", async () => {
    const { group, find } = await platformOn(cluster);
    const options = { allowDataLoss: true, forceReplace: [`_/ConfigMap/${inNamespace}/app`] };
    await succeeds(davit.apply('replayed', group({ app: map('app', 'value', { options }) })));
    const uid = await uidOf(find, paths.configMap, 'app');
    await succeeds(davit.apply('replayed'));
    expect(await uidOf(find, paths.configMap, 'app')).toBe(uid);
    await succeeds(davit.apply('replayed', group({ app: withClaim([configMap('app'), claim('data')]) })));
    await fails(davit.rollback('replayed'), 'DataLoss');
  });

  test("deletes no Namespace around another member's retained objects without consent", async () => {
    const { group } = await platformOn(cluster);
    const resources = {
      home: member([namespaceObject('group-retains')]),
      app: map('app', 'value', { dependsOn: ['home'], options: { deletionPolicy: 'retain' } }),
    };
    await succeeds(davit.apply('retaining', group(resources, { variables: { namespace: 'group-retains' } })));
    expect(await fails(davit.delete('retaining'), 'DataLoss')).toMatch(/^retaining:staging:home: .*ConfigMap.*\/app/);
    await succeeds(davit.delete('retaining', '?allowDataLoss=true'));
  });

  test('is guarded like a prune when it removes a member or a connection, by a rollback too', async () => {
    const { group, find } = await platformOn(cluster, both);
    const [small, large] = [{ app: map('app') }, { app: map('app'), db: withClaim([claim('data')]) }];
    await succeeds(davit.apply('guarded', group(small)));
    await succeeds(davit.apply('guarded', group(large)));
    expect(await fails(davit.rollback('guarded'), 'DataLoss')).toMatch(/guarded:staging:db: .*\nNothing was written/s);
    await fails(davit.apply('guarded', group(large, { rollout: [['staging']] })), 'DataLoss');
    await succeeds(davit.apply('guarded', group(large, { options: { protect: true } })));
    await fails(davit.apply('guarded', group(small, { options: { allowDataLoss: true } })), 'Protected');
    expect(await fails(davit.delete('guarded'), 'Protected')).toMatch(/^guarded is protected/);
    await succeeds(davit.apply('guarded', group(small, { options: { allowDataLoss: true, protect: false } })));
    expect(await find(paths.claim, 'data', 'prod')).toBeUndefined();
  });

  test("does not lift a member's own protect by removing the member", async () => {
    const { group } = await platformOn(cluster);
    await succeeds(
      davit.apply('own', group({ app: map('app'), db: map('db', 'value', { options: { protect: true } }) })),
    );
    await fails(davit.apply('own', group({ app: map('app') }, { options: { protect: false } })), 'Protected');
    await succeeds(davit.apply('own', group({ app: map('app'), db: map('db') })));
    await succeeds(davit.apply('own', group({ app: map('app') })));
  });

  test('takes over a resource that stands alone only with adopt, and makes nothing anew', async () => {
    const { group, find, namespaces } = await platformOn(cluster);
    await succeeds(
      davit.apply('alone', manifest([configMap('app')], { namespace: namespaces.staging, connection: 'staging' })),
    );
    const uid = await uidOf(find, paths.configMap, 'app');
    expect(await fails(davit.apply('adopter', group({ app: map('app') })), 'AlreadyExists')).toContain(
      'resource alone',
    );
    await succeeds(davit.apply('adopter', group({ app: map('app') }, { options: { adopt: true } })));
    await succeeds(davit.delete('alone'));
    expect(await uidOf(find, paths.configMap, 'app')).toBe(uid);
  });

  test("deletes a Namespace's member after those with objects in it, though none said so", async () => {
    const { group } = await platformOn(cluster);
    const variables = { namespace: 'group-home' };
    await succeeds(
      davit.apply(
        'housed',
        group({ app: withClaim([claim('data')]), home: member([namespaceObject('group-home')]) }, { variables }),
      ),
    );
    await succeeds(davit.delete('housed'));
    expect(await cluster.get(paths.namespace('group-home'))).toBeUndefined();
  });

  test('goes back to the render of the earlier revision, and is refused while the group is suspended', async () => {
    const { group, live } = await platformOn(cluster);
    const demo = chart([templated('random', 'randAlphaNum 20'), hook(configMap('went-back'), 'post-rollback')]);
    const declaring = (size: number) => group({ app: release(demo, { values: { size } }) });
    await succeeds(davit.apply('back', declaring(1)));
    const first = await live('random');
    await succeeds(davit.apply('back', declaring(2)));
    await succeeds(davit.suspend('back'));
    await fails(davit.rollback('back'), 'ResourceConflict');
    expect(await succeeds(davit.rollback('back', '?ignoreSuspension=true'))).toMatchObject({
      revision: 3,
      restores: 1,
    });
    expect([await live('random'), await live('went-back')]).toEqual([first, 'value']);
    expect((await davit.request('GET', '/v1/resources/back/diff?from=1&to=2')).body.changes).toEqual([
      { id: 'resources.app', action: 'update', fields: [{ path: '/properties/values/size', before: 1, after: 2 }] },
    ]);
  });
});

describe.concurrent('what a group may not do', () => {
  test("use a connection or a secret that allows only a member's name", async () => {
    const { group, find } = await platformOn(cluster, ['guarded']);
    const dns = member([secret('db', { password: '{{resolve:secretsmanager:db}}' })]);
    expect(await fails(davit.apply('outsider', group({ dns })), 'AccessDenied')).toContain('does not allow outsider');
    await fails(davit.apply('outsider', (await platformOn(cluster)).group({ dns })), 'AccessDenied');
    await succeeds(davit.apply('team-a', group({ dns })));
    expect(atob((await find(paths.secret, 'db')).data.password)).toBe('planted-secret');
  });

  test('let a value add keys, name a secret or be expanded again', async () => {
    const { group, live, find } = await platformOn(cluster);
    const odd = 'x"\n  other: {{davit:connection}},b={c}';
    const yaml = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: text }\ndata:\n  key: "{{davit:var.odd}}"\n';
    const demo = chart([templated('helm', 'toJson .Values')]);
    const values = { values: ['file: "{{davit:var.odd}}"'], set: [{ name: 'a', value: '{{davit:var.odd}}' }] };
    await succeeds(
      davit.apply('team-odd', group({ text: member(yaml), chart: release(demo, values) }, { variables: { odd } })),
    );
    expect((await find(paths.configMap, 'text')).data).toEqual({ key: odd });
    expect(JSON.parse(await live('helm'))).toEqual({ a: odd, file: odd });

    const resources = {
      source: member([configMap('source')], { outputs: { value: { path: '/data/theirs' } } }),
      reader: member([secret('reader', { key: '{{davit:source.value}}' })]),
    };
    await succeeds(davit.apply('team-fed', group({ source: member([configMap('source')]) })));
    const { namespace } = (await find(paths.configMap, 'source')).metadata;
    await cluster.patch(paths.configMap(namespace, 'source'), { data: { theirs: '{{resolve:secretsmanager:db}}' } });
    expect(await fails(davit.apply('team-fed', group(resources)), 'InvalidRequest')).toContain('is never expanded');
  });

  test('show a secret, or pass one on as an output', async () => {
    const { group } = await platformOn(cluster);
    const demo = chart([JSON.stringify(secret('from-chart', { key: '{{ .Values.password }}' }))]);
    const db = member([secret('db', { key: 'planted-literal', other: '{{davit:var.password}}' })]);
    const resources = { db, app: release(demo, { values: { password: 'planted-value' } }) };
    const variables = { password: 'planted-variable' };
    const applied = await succeeds(davit.apply('discreet', group(resources, { variables })));
    const leaking = { ...resources, db: { ...db, outputs } };
    const refused = await davit.apply('discreet', group(leaking, { variables: { password: 'planted-next' } }));
    expect(await fails(refused, 'InvalidRequest')).toContain('is secret');
    const shown = ['', '/revisions/1', '/diff?from=1'].map((path) =>
      davit.request('GET', `/v1/resources/discreet${path}`),
    );
    const text = JSON.stringify([applied, refused, ...(await Promise.all(shown)).map(({ body }) => body)]);
    expect([text.includes('(sensitive)'), text.match(/planted-\w+|cGxhbnRl/)]).toEqual([true, null]);
  });

  test('declare one object in two members, though only a chart or an output names it', async () => {
    const { group, live } = await platformOn(cluster);
    const twice = group({ plain: map('same'), chart: release(chart([configMap('same')])) });
    expect(await fails(davit.apply('twice', twice), 'InvalidRequest')).toMatch(
      /resources\.chart: declares .*same.* properties\.resources\.plain/,
    );
    expect(await live('same')).toBeUndefined();

    const late = group({
      plain: map('same', 'first'),
      source: map('source', 'same', { outputs }),
      late: map('{{davit:source.value}}', 'second'),
    });
    expect(await fails(davit.apply('twice', late), 'InvalidRequest')).toContain('resources.late: declares');
    expect(await live('same')).toBe('first');
  });
});

test("an output's path reaches a list's items, but not its length", async () => {
  const { group, live } = await platformOn(cluster);
  const role = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'Role',
    metadata: { name: 'source' },
    rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }],
  };
  const declaring = (path: string, options = {}) =>
    group({
      source: member([role], { outputs: { value: { path } }, options }),
      reader: map('reader', '{{davit:source.value}}'),
    });
  await succeeds(davit.apply('listed', declaring('/rules/0/verbs/0')));
  expect(await live('reader')).toBe('get');
  expect(await fails(davit.apply('listed', declaring('/rules/length', quickly)), 'NotStabilized')).toContain(
    'it has nothing at /rules/length',
  );
});
