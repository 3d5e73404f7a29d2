import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { cloudFormationFor, custom, failingResource } from '../support/cloudformation/stack.ts';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { claim, configMap, deployment, namespaceObject, paths, secret, statefulSet } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();
const stackNamed = await cloudFormationFor(inject('davit'));

const objects = (Namespace: string | undefined, items, more = {}) =>
  custom({ Manifest: manifest(items).properties.manifest, Namespace, ...more });
const frozen = (value: string) => ({ ...configMap('frozen', { key: value }), immutable: true });
const stuck = deployment('stuck', { image: 'unpullable.invalid/app' });
const namesIn = async (path: string) =>
  (await cluster.get(path)).items.map(({ metadata }) => metadata.name).filter((name) => name !== 'kube-root-ca.crt');

describe.concurrent('the life cycle of a stack', () => {
  test('a renamed logical ID keeps its objects', async () => {
    const [stack, namespace] = [stackNamed('renamed'), await cluster.namespace()];
    const resource = objects(namespace, [configMap('a')], { Options: { Protect: true } });
    await stack.deploy({ Resources: { Old: resource } });
    const [oldName, { metadata }] = [stack.get('Old'), await cluster.get(paths.configMap(namespace, 'a'))];
    expect(oldName).toMatch(/^renamed\.Old\.[0-9a-f]{8}$/);

    const { requests } = await stack.deploy({ Resources: { New: resource } });
    expect(requests).toEqual(['Create New SUCCESS', 'Delete Old SUCCESS']);
    expect((await cluster.get(paths.configMap(namespace, 'a'))).metadata.uid).toBe(metadata.uid);
    expect(await davit.get(oldName)).toBeUndefined();
    expect(await davit.get(stack.get('New'))).toMatchObject({
      stack: { id: stack.id, logicalId: 'New' },
      objects: [{ holder: stack.get('New') }],
    });
  });

  test('warnings are an attribute, and are counted for an alarm, as the reason of a success may not show', async ({
    expect,
  }) => {
    const [stack, namespace] = [stackNamed('warned'), await cluster.namespace()];
    const declaring = (...names: string[]) => ({
      Resources: {
        Maps: objects(
          namespace,
          names.map((name) => configMap(name)),
          { Options: { Protect: true } },
        ),
      },
    });
    await stack.deploy(declaring('a', 'b'));
    expect(stack.get('Maps', 'Warnings')).toBe('none');
    await stack.deploy(declaring('a'));
    expect(stack.get('Maps', 'Warnings')).toMatch(/\/b is released, not deleted/);
    const log = () => readFileSync(join(inject('davit').dataDir, 'logs/finish.log'), 'utf8');
    await expect.poll(log).toMatch(/"StackWarnings":1/);
    await expect.poll(log).toMatch(/succeeded with warnings.*stack\/warned\//);
  });

  test('a rename that is rolled back hands the object back with its old content', async () => {
    const [stack, namespace] = [stackNamed('handed-back'), await cluster.namespace()];
    await stack.deploy({ Resources: { Old: objects(namespace, [configMap('a', { key: 'old' })]) } });
    const { metadata } = await cluster.get(paths.configMap(namespace, 'a'));

    const New = objects(namespace, [configMap('a', { key: 'new', more: 'new' }), configMap('b')]);
    expect(await stack.deploy({ Resources: { New, Other: failingResource } })).toMatchObject({
      status: 'UPDATE_ROLLBACK_COMPLETE',
      requests: ['Create New SUCCESS', 'Delete New SUCCESS'],
    });
    const after = await cluster.get(paths.configMap(namespace, 'a'));
    expect([after.metadata.uid, after.data]).toEqual([metadata.uid, { key: 'old' }]);
    expect(await namesIn(paths.configMap(namespace))).toEqual(['a']);
  });

  test('a stack of the same name, or any other, gets no share in the claims', async () => {
    const namespace = await cluster.namespace();
    const Resources = { Shared: objects(namespace, [configMap('a')]) };
    await stackNamed('twin').deploy({ Resources });
    const { status, responses } = await stackNamed('twin').deploy({ Resources });
    expect([status, responses[0].Reason]).toEqual([
      'ROLLBACK_COMPLETE',
      expect.stringMatching(/^AlreadyExists: .* twin\.Shared\./),
    ]);
    expect(await namesIn(paths.configMap(namespace))).toEqual(['a']);
  });

  test('after a Create that fails half-way, Delete removes what was made and nothing else', async () => {
    const [stack, namespace] = [stackNamed('half'), await cluster.namespace()];
    await cluster.post(paths.configMap(namespace), configMap('theirs'));
    const Options = { adopt: true, protect: true, deletionPolicy: 'retain', timeouts: { create: '2s' } };
    const App = objects(namespace, [configMap('theirs'), configMap('made'), stuck], { Options });
    const { requests, responses } = await stack.deploy({ Resources: { App } });

    expect(requests).toEqual(['Create App FAILED', 'Delete App SUCCESS']);
    expect(responses[0].Reason).toMatch(/^NotStabilized: Timed out waiting for apps\/Deployment/);
    expect([await namesIn(paths.configMap(namespace)), await namesIn(paths.deployment(namespace))]).toEqual([
      ['theirs'],
      [],
    ]);
  });

  test('a Delete with an invented ID stops the Create that still runs', async ({ expect }) => {
    const [stack, namespace] = [stackNamed('invented'), await cluster.namespace()];
    const App = objects(namespace, [configMap('a'), stuck]);
    const create = stack.prepare('Create', 'App', App);
    await create.send();
    await expect.poll(() => cluster.get(paths.deployment(namespace, 'stuck'))).toBeDefined();

    const removal = stack.prepare('Delete', 'App', App, { PhysicalResourceId: 'invented-App-1A2B3C4D5E6F' });
    await removal.send();
    expect([(await create.answer).Status, (await removal.answer).Status]).toEqual(['FAILED', 'SUCCESS']);
    expect([await namesIn(paths.configMap(namespace)), await namesIn(paths.deployment(namespace))]).toEqual([[], []]);
    expect(await davit.get((await create.answer).PhysicalResourceId)).toBeUndefined();
  });

  test('a Create that Lambda delivers only after that Delete makes nothing', async () => {
    const [stack, namespace] = [stackNamed('overtaken'), await cluster.namespace()];
    const App = objects(namespace, [configMap('a')]);
    const create = stack.prepare('Create', 'App', App, {}, { signedAt: Date.now() - 60_000 });
    const removal = stack.prepare('Delete', 'App', App, { PhysicalResourceId: 'overtaken-App-1A2B3C4D5E6F' });
    await removal.send();
    await removal.answer;
    await create.send();
    expect((await create.answer).Status).toBe('FAILED');
    expect(await namesIn(paths.configMap(namespace))).toEqual([]);

    expect((await stack.deploy({ Resources: { App } })).status).toBe('CREATE_COMPLETE');
  });

  test('objects that a rolled-back Create adopted are released', async () => {
    const [stack, namespace] = [stackNamed('adopting'), await cluster.namespace()];
    const { metadata } = await cluster.post(paths.configMap(namespace), configMap('theirs'));
    const App = objects(namespace, [configMap('theirs'), configMap('made')], { Options: { Adopt: true } });
    expect((await stack.deploy({ Resources: { App, Other: failingResource } })).status).toBe('ROLLBACK_COMPLETE');
    expect((await cluster.get(paths.configMap(namespace, 'theirs'))).metadata.uid).toBe(metadata.uid);
    expect(await namesIn(paths.configMap(namespace))).toEqual(['theirs']);
  });

  test('a failed Update is left to CloudFormation to roll back', async () => {
    const [stack, namespace] = [stackNamed('swapped'), await cluster.namespace()];
    await stack.deploy({ Resources: { App: objects(namespace, [configMap('a', { key: 'old' })]) } });
    const Options = { onFailure: 'rollback', timeouts: { update: '1s' } };
    const App = objects(namespace, [configMap('a', { key: 'new' }), claim('disk', { storageClassName: '' }), stuck], {
      Options,
    });
    const { requests, responses } = await stack.deploy({ Resources: { App } });

    expect(requests).toEqual(['Update App FAILED', 'Update App SUCCESS']);
    expect(responses[0].Reason).not.toContain('last good revision');
    expect((await cluster.get(paths.configMap(namespace, 'a'))).data).toEqual({ key: 'old' });
    expect([await namesIn(paths.claim(namespace)), await namesIn(paths.deployment(namespace))]).toEqual([[], []]);
  });

  test.for(['delete', 'retain'])(
    'the rollback of a failed Update undoes it, though deletionPolicy is %s',
    async (deletionPolicy) => {
      const [stack, namespace] = [stackNamed('undone'), await cluster.namespace()];
      await cluster.post(paths.configMap(namespace), configMap('theirs'));
      await stack.deploy({ Resources: { App: objects(namespace, [configMap('a')], { Options: { deletionPolicy } }) } });
      const Options = { deletionPolicy, adopt: true, timeouts: { update: '1s' } };
      const App = objects(namespace, [configMap('a'), configMap('theirs'), configMap('made'), stuck], { Options });
      expect((await stack.deploy({ Resources: { App } })).status).toBe('UPDATE_ROLLBACK_COMPLETE');
      expect(await namesIn(paths.configMap(namespace))).toEqual(['a', 'theirs']);
    },
  );

  test("the API changes a stack's resource only by force", async () => {
    const [stack, namespace] = [stackNamed('owned'), await cluster.namespace()];
    await stack.deploy({ Resources: { App: objects(namespace, [configMap('a')]) } });
    const name = stack.get('App');
    expect(await fails(davit.apply(name), 'ResourceConflict')).toContain(
      `is App in the CloudFormation stack ${stack.id}`,
    );
    await fails(davit.delete(name), 'ResourceConflict');
    await succeeds(davit.plan(name));
    await succeeds(davit.apply(`${name}?force=true`));
    await fails(davit.delete(name), 'ResourceConflict');

    await succeeds(davit.delete(name, '?force=true&retain=true'));
    expect((await stack.delete()).status).toBe('DELETE_COMPLETE');
    expect(await namesIn(paths.configMap(namespace))).toEqual(['a']);
  });
});

describe.concurrent('a guard in a stack', () => {
  test("releases a Namespace that holds a StatefulSet's claims, with a warning", async ({ expect }) => {
    const stack = stackNamed('stateful');
    const App = objects('stateful', [namespaceObject('stateful'), statefulSet('db'), configMap('a')], {
      Options: { wait: false },
    });
    await stack.deploy({ Resources: { App } });
    await expect.poll(() => namesIn(paths.claim('stateful'))).toEqual(['data-db-0']);

    const { status, responses } = await stack.delete();
    expect(status).toBe('DELETE_COMPLETE');
    expect(responses[0].Reason).toMatch(/^_\/Namespace\/_\/stateful is released, not deleted\..*data-db-0/);
    expect((await cluster.get(paths.namespace('stateful'))).status.phase).toBe('Active');
    expect([await namesIn(paths.claim('stateful')), await namesIn(paths.configMap('stateful'))]).toEqual([
      ['data-db-0'],
      [],
    ]);
    expect(await namesIn('/apis/apps/v1/namespaces/stateful/statefulsets')).toEqual([]);
  });

  test('releases what protect would not let go, in an update and in a deletion', async () => {
    const [stack, namespace] = [stackNamed('protected'), await cluster.namespace()];
    const having = (...names) => ({
      Resources: {
        App: objects(
          namespace,
          names.map((name) => configMap(name)),
          { Options: { protect: true } },
        ),
      },
    });
    await stack.deploy(having('a', 'b'));
    expect((await stack.deploy(having('a'))).responses).toMatchObject([
      { Status: 'SUCCESS', Reason: expect.stringContaining('/b is released') },
    ]);
    expect((await stack.delete()).status).toBe('DELETE_COMPLETE');
    expect(await namesIn(paths.configMap(namespace))).toEqual(['a', 'b']);
  });

  test('fails an update that would replace, but not the rollback of one that was allowed to', async () => {
    const [stack, namespace] = [stackNamed('unreplaced'), await cluster.namespace()];
    const App = (value: string, replace: string) => objects(namespace, [frozen(value)], { Options: { replace } });
    await stack.deploy({ Resources: { App: App('one', 'never') } });
    const refused = await stack.deploy({ Resources: { App: App('two', 'never') } });
    expect([refused.status, refused.responses[0].Reason]).toEqual([
      'UPDATE_ROLLBACK_COMPLETE',
      expect.stringMatching(/^NotUpdatable/),
    ]);

    expect((await stack.deploy({ Resources: { App: App('two', 'never') } })).requests).toEqual(refused.requests);

    const undone = await stack.deploy({ Resources: { App: App('two', 'auto'), Other: failingResource } });
    expect([undone.status, undone.responses[1].Reason]).toEqual([
      'UPDATE_ROLLBACK_COMPLETE',
      expect.stringContaining('not rolled back'),
    ]);
    expect((await cluster.get(paths.configMap(namespace, 'frozen'))).data).toEqual({ key: 'two' });
    expect((await stack.deploy({ Resources: { App: custom({ Manifets: '' }) } })).status).toBe(
      'UPDATE_ROLLBACK_COMPLETE',
    );
  });
});

describe.concurrent('the values of a stack', () => {
  test('numbers and booleans that arrive as strings mean the same', async () => {
    const stack = stackNamed('stringly');
    const spec = { attachRequired: false, podInfoOnMount: true };
    const Properties = { Metadata: { Name: 'stringly.example.com', Labels: { count: 3 } }, Spec: spec };
    const Driver = custom({ Type: 'kubernetes_csi_driver', Properties, Options: { Wait: false } });
    await stack.deploy({ Resources: { Driver } });

    const live = await cluster.get('/apis/storage.k8s.io/v1/csidrivers/stringly.example.com');
    expect(live).toMatchObject({ metadata: { labels: { count: '3' } }, spec });
    expect((await davit.get(stack.get('Driver'))).options).toEqual({ wait: false });
    expect(['Name', 'Id', 'uid'].map((name) => stack.get('Driver', name))).toEqual([
      stack.get('Driver'),
      'storage.k8s.io/CSIDriver/_/stringly.example.com',
      live.metadata.uid,
    ]);
  });

  test('flow from Outputs through Substitutions, and stay text', async () => {
    const namespace = await cluster.namespace();
    const hostile = '"\n--- {{davit:PORT}} $& \u001b[2J';
    const stack = stackNamed('flowing', { Hostile: hostile });
    const spec = { type: 'LoadBalancer', ports: [{ port: '{{davit:PORT:number}}' }] };
    const Web = objects(
      namespace,
      [{ apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec }, configMap('a')],
      {
        Options: { wait: false },
        Substitutions: { PORT: 8080 },
        Outputs: { Host: { Id: `_/Service/${namespace}/web`, Path: '/status/loadBalancer/ingress/0/hostname' } },
      },
    );
    const Reader = objects(namespace, [configMap('b', { url: 'http://{{davit:HOST}}/', text: '{{davit:TEXT}}' })], {
      Substitutions: { HOST: { 'Fn::GetAtt': ['Web', 'Host'] }, TEXT: { Ref: 'Hostile' } },
    });
    expect((await stack.deploy({ Resources: { Reader, Web } })).responses).toMatchObject([
      { Status: 'SUCCESS' },
      { Status: 'SUCCESS' },
    ]);

    const service = await cluster.get(`/api/v1/namespaces/${namespace}/services/web`);
    expect(service.spec.ports[0].port).toBe(8080);
    const url = `http://${service.status.loadBalancer.ingress[0].hostname}/`;
    expect((await cluster.get(paths.configMap(namespace, 'b'))).data).toEqual({ url, text: hostile });
  });

  test.for([
    ['a secret', '/data/password', /^InvalidRequest: Outputs.Value: .* is secret/],
    ['a whole Secret', '/data', /^InvalidRequest: Outputs.Value: .* is secret/],
    ['more than fits', '/metadata/labels', /^ServiceLimitExceeded: Outputs: together/],
  ])('do not include %s', async ([_what, Path, reason]) => {
    const labels = Object.fromEntries([...Array(60).keys()].map((index) => [`label-${index}`, 'x'.repeat(60)]));
    const object = { ...secret('db', { password: 'planted-output' }), metadata: { name: 'db', labels } };
    const App = objects(await cluster.namespace(), [object], { Outputs: { Value: { Path } } });
    const { status, responses } = await stackNamed('withheld').deploy({ Resources: { App } });
    expect([status, responses[0].Reason]).toEqual(['ROLLBACK_COMPLETE', expect.stringMatching(reason)]);
    expect(JSON.stringify(responses)).not.toMatch(/planted|cGxhbnRlZC/);
  });
});
