import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { StopExecutionCommand } from '@aws-sdk/client-sfn';
import { describe, expect, it, onTestFinished } from 'vitest';
import { sweep } from '../../shared/engine/sweep/sweep.ts';
import { unplanned } from '../../shared/model/progress.ts';
import { editedAssembly, policyOf, resourcesOf } from '../support/assembly.ts';
import {
  apiAt,
  connectionTo,
  manifest,
  ownDavitOnSharedCluster,
  startDavit,
  temporaryFolder,
} from '../support/davit.ts';
import { engineOn } from '../support/engine.ts';
import { stepFor } from '../support/machines.ts';
import { configMap, deployment, secret } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';

const folder = temporaryFolder();
const { cluster, davit } = await ownDavitOnSharedCluster();
const connections = { kubernetes: connectionTo(cluster) };
const engine = engineOn(davit.stack, connections);
const day = 24 * 3600_000;

async function ownDavit(settings) {
  const own = await startDavit({ connections, ...settings });
  onTestFinished(own.stop);
  return own;
}

/** One field of each ConfigMap's metadata, by name. */
async function configMapsIn(namespace: string, field = 'uid') {
  const { items } = await cluster.get(`/api/v1/namespaces/${namespace}/configmaps`);
  const ours = items.filter(({ metadata }) => metadata.name !== 'kube-root-ca.crt');
  return Object.fromEntries(ours.map(({ metadata }) => [metadata.name, metadata[field]]));
}

describe('a missing grant', () => {
  it('fails the operation that needs it, by name, and the same apply succeeds once it is back', async () => {
    const namespace = await cluster.namespace();
    const resource = manifest([configMap('a')], { namespace });
    const dataDir = join(folder, 'grant');
    const assembly = editedAssembly(folder, (template) => {
      const policy = policyOf(template, 'create');
      policy.Statement = policy.Statement.filter(({ Action }) => Action !== 'dynamodb:PutItem');
    });

    const lacking = await ownDavit({ dataDir, assembly, log: () => {} });
    expect(await fails(lacking.apply('app', resource), 'InternalFailure')).toMatch(/create.*: dynamodb:PutItem/);
    expect(await configMapsIn(namespace)).toEqual({});
    await lacking.stop();
    await succeeds((await ownDavit({ dataDir })).apply('app', resource));
  });
});

describe('a server that is killed', () => {
  async function serve(kubeconfig: string) {
    const data = join(folder, 'killed');
    const args = ['dist/cli/davit.js', 'serve', '--json', '--port', '0', '--data', data, '--kubeconfig', kubeconfig];
    const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    const exited = once(child, 'exit');
    const kill = () => {
      child.kill('SIGKILL');
      return exited;
    };
    onTestFinished(kill);
    await Promise.race([once(child.stdout, 'data'), exited]);
    return { ...apiAt(JSON.parse(readFileSync(join(data, 'server.json'), 'utf8'))), kill, exited };
  }

  it('finishes its operation after a restart, and finds the object whose answer it never saw', async () => {
    const namespace = await cluster.namespace();
    const names = Array.from({ length: 40 }, (_, index) => `map-${index}`);
    const relay = await startRelay(cluster, join(folder, 'kubeconfig'));
    onTestFinished(relay.close);
    const first = await serve(relay.kubeconfig);
    const objects = names.map((name) => configMap(name));
    const begun = first.begin('app', manifest(objects, { namespace }));
    relay.meddle = async ({ writes, path }) => {
      if (writes && path.endsWith('/map-20')) await begun.then(first.kill);
    };
    await first.exited;
    await expect.poll(() => configMapsIn(namespace)).toHaveProperty('map-20');
    const before = await configMapsIn(namespace);

    relay.meddle = () => undefined;
    const second = await serve(relay.kubeconfig);
    expect((await succeeds(second.follow(await begun))).summary).toEqual({ create: 40 });
    const after = await configMapsIn(namespace);
    expect(after).toMatchObject(before);
    expect(Object.keys(after).sort()).toEqual(names.sort());
    expect((await second.get('app')).objects.map(({ uid }) => uid).sort()).toEqual(Object.values(after).sort());

    await succeeds(second.delete('app'));
    expect(await configMapsIn(namespace)).toEqual({});
  });
});

describe('the sweep', () => {
  it('starts an operation that was dropped, and removes only the old blobs that nothing refers to', async () => {
    const namespace = await cluster.namespace();
    const declaring = (name: string) => manifest([configMap(name)], { namespace });
    const dataDir = join(folder, 'sweep');
    const unswept = editedAssembly(folder, (template) => {
      resourcesOf(template, 'AWS::Events::Rule')[0].Properties.Targets = [];
    });
    const first = await ownDavit({ dataDir, assembly: unswept });
    const [past, present] = [-2 * day, 0].map((shift) => engineOn(first.stack, connections, shift));

    const dropped = await past.accept('dropped', declaring('dropped'));
    const { id } = await past.accept('kept', declaring('kept'));
    let progress = unplanned({ operation: id });
    while (!progress.outcome) progress = await past.step(progress);
    const { revision, inventory } = (await past.store.resources.get('kept')).value;
    const { plan } = (await past.store.operations.get(id)).value;
    await past.store.blobs.put(id, { twoChunks: randomBytes(400_000).toString('hex') });
    const recent = await present.store.blobs.put(id, {});
    await first.stop();

    // The stack's own sweep runs at every start, under its own role.
    const second = await ownDavit({ dataDir });
    const { items, store } = engineOn(second.stack, connections);
    await succeeds(second.follow(dropped));
    await expect.poll(() => store.blobs.due(100)).toEqual([]);
    const left = (await items('blob#kept.')).map(({ pk }) => pk.S.replace('blob#', ''));
    expect(left.sort()).toEqual([revision, inventory, plan, recent].sort());
    expect((await succeeds(second.apply('dropped'))).summary).toEqual({ unchanged: 1 });
  });

  it('settles an operation whose execution was stopped, once no step can be running, and frees its lock', async () => {
    const namespace = await cluster.namespace();
    const stuck = manifest([deployment('app', { image: 'unpullable.invalid/app' })], { namespace });
    const operation = await davit.follow(await davit.begin('stopped', stuck), ({ waitingOn }) => waitingOn.length > 0);
    await engine.sfn.send(new StopExecutionCommand({ executionArn: operation.execution }));

    await sweep(engineOn(davit.stack, connections, 31_000));
    await fails(davit.delete('stopped'), 'ResourceConflict');
    await sweep(engineOn(davit.stack, connections, 91_000));
    expect(await fails(davit.follow(operation), 'InternalFailure')).toContain('ended as ABORTED');
    expect((await succeeds(davit.delete('stopped'))).summary).toEqual({ delete: 1 });
  });
});

describe('every step', () => {
  it('changes nothing more when it runs twice, or again after the operation has ended', async () => {
    const namespace = await cluster.namespace();
    // Dated tomorrow, its operations are not the sweep's to start.
    const engine = engineOn(davit.stack, connections, day);
    // An operation's own record is left out: it holds progress, and the ID of the plan's latest copy.
    const state = async () => ({
      live: await configMapsIn(namespace, 'resourceVersion'),
      objects: (await engine.items('object#')).map(({ pk, data }) => [pk.S, JSON.parse(data.S)]),
      resource: { ...(await engine.store.resources.get('twice')).value, updatedAt: undefined },
    });
    const repeated = new Set();

    async function runTwice(objects?) {
      const { id } = await engine.accept('twice', objects && manifest(objects, { namespace }));
      const inputs = [];
      let progress = unplanned({ operation: id });
      while (!progress.outcome) {
        const step = stepFor('CreateThenPoll', progress);
        inputs.push(progress);
        repeated.add(step);
        const { waitSeconds } = await engine.step(progress);
        const once = await state();
        const after = await engine.step(progress);
        // A step that had to wait has not done its work yet.
        if (waitSeconds === 0) expect(await state(), `${step}, repeated`).toEqual(once);
        progress = after;
      }
      await succeeds(engine.store.operations.get(id).then(({ value }) => value));
      const ended = await state();
      for (const input of inputs) await engine.step(input);
      expect(await state()).toEqual(ended);
    }

    const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'app' }, spec: { ports: [{ port: 80 }] } };
    const frozen = (key: string) => ({ ...configMap('replaced', { key }), immutable: true });
    await runTwice([configMap('updated'), frozen('1'), configMap('pruned'), service]);
    await runTwice([configMap('updated', { key: '2' }), frozen('2'), configMap('created'), service]);
    await runTwice();
    expect([...repeated].sort()).toEqual(['create', 'delete', 'finish', 'plan', 'read', 'update']);
    expect(await configMapsIn(namespace)).toEqual({});
  });
});

describe('what is stored', () => {
  it("shows a Secret's value nowhere, neither raw nor in base64", async () => {
    const namespace = await cluster.namespace();
    const davit = await ownDavit({ dataDir: join(folder, 'secret') });
    const values = [1, 2, 3].map(() => randomBytes(24).toString('hex'));
    const holding = (password: string, more = {}) =>
      manifest([{ ...secret('db', { password }), ...more }], { namespace });
    await succeeds(davit.apply('vault', holding(values[0])));
    await succeeds(davit.plan('vault', holding(values[1])));
    await succeeds(davit.apply('vault', holding(values[1])));
    await succeeds(davit.refresh('vault'));
    await fails(davit.apply('vault', holding(values[2], { type: 'kubernetes.io/dockercfg' })), 'InvalidRequest');

    // LevelDB may compress its files, so the items are searched as well.
    const stored = await engineOn(davit.stack, connections).items();
    const items = stored.flatMap(Object.values).map(({ S, B }) => Buffer.from(S ?? B ?? ''));
    await davit.stop();
    const paths = readdirSync(davit.dataDir, { recursive: true }).map((path) => join(davit.dataDir, path));
    const files = paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path));
    const found = (text: string) => [...items, ...files].some((content) => content.includes(text));
    // Inside a longer base64 text, a value can start at any of three offsets.
    const spellings = (value: string) => [value, ...[0, 1, 2].map((skip) => btoa(value.slice(skip, skip + 30)))];
    expect(found(namespace)).toBe(true);
    expect(values.flatMap(spellings).filter(found)).toEqual([]);
  });

  it('gives back a revision that is larger than an item even when compressed', async () => {
    const namespace = await cluster.namespace();
    const data = { noise: randomBytes(600_000).toString('base64') };
    await succeeds(davit.apply('large', manifest([configMap('large', data)], { namespace })));
    const { revision } = (await engine.store.resources.get('large')).value;
    expect((await engine.items(`blob#${revision}`)).length).toBeGreaterThan(1);

    expect(JSON.stringify(await engine.store.blobs.get(revision)).includes(data.noise)).toBe(true);
    const path = `/api/v1/namespaces/${namespace}/configmaps/large`;
    await cluster.delete(path);
    await succeeds(davit.apply('large'));
    expect((await cluster.get(path)).data.noise === data.noise).toBe(true);
  });
});
