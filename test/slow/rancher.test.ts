import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { issueIdentity } from '../../infra/local/sandbox/certificates.ts';
import { startSimulatedRancher } from '../../infra/local/simulated/rancher/rancher.ts';
import { initialState } from '../../infra/local/simulated/rancher/state.ts';
import { drivers } from '../../shared/providers/rancher/drivers/table.ts';
import { temporaryFolder } from '../support/davit.ts';
import { fullBlock, rancherError, token } from '../support/node-templates.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';
import { davitInSimulatedTime } from '../support/simulated-time.ts';

const fake = await startSimulatedRancher({ token });
const { ca, ...identity } = await issueIdentity('rancher');
const front = createServer(identity, (socket) => {
  const inner = connect(Number(new URL(fake.url).port), '127.0.0.1');
  for (const end of [socket, inner]) end.on('error', () => end.destroy());
  socket.pipe(inner).pipe(socket);
});
await once(front.listen(0, '127.0.0.1'), 'listening');
afterAll(() => fake.close().then(() => void front.close()));

const file = join(temporaryFolder(), 'token');
writeFileSync(file, `${token}\n`);
const rancher = { provider: 'rancher', url: fake.url, token: { file } };
const untrusted = { ...rancher, url: `https://127.0.0.1:${front.address().port}` };
const davit = await davitInSimulatedTime({
  rancher,
  untrusted,
  trusted: { ...untrusted, caCerts: ca },
  insecure: { ...untrusted, insecure: true },
});

const type = 'rancher2_node_template';
const resource = (properties, options = {}) => ({ type, connection: 'rancher', properties, options });
const linode = (properties = {}, options = {}) => resource({ name: 'web', linodeConfig: {}, ...properties }, options);
const importing = (name, id, options?) => davit.import(name, { type, connection: 'rancher', ids: [id], options });
const ids = () => Object.keys(fake.state.templates);
const stored = (id = ids()[0]) => fake.state.templates[id].values;
const objectAt = async (id) => (await davit.request('GET', `/v1/objects?connection=rancher&id=${id}`)).body;

/** Answers in Rancher's place, for as many requests with this method as there are replies. */
function interfere(method: string, ...replies) {
  fake.interference = (call, answer) =>
    call.method === method && replies.length > 0 ? replies.shift()(answer) : answer();
}

beforeEach(() => {
  Object.assign(fake.state, initialState(), { seconds: 0 });
  fake.interference = undefined;
});

it.each(drivers)('creates, updates, imports and deletes a template for $name', async (driver) => {
  const declaring = (round) =>
    resource({ name: driver.name, authKey: 'planted', [driver.block]: fullBlock(driver, round) });
  const created = await succeeds(davit.apply(driver.name, declaring(1)));
  const [id] = ids();
  expect(actionsOf(created)).toEqual({ [id]: 'create' });
  const updated = await succeeds(davit.apply(driver.name, declaring(2)));
  expect(actionsOf(updated)).toEqual({ [id]: 'update' });

  await succeeds(davit.delete(driver.name, '?retain=true'));
  const imported = await succeeds(importing(driver.name, id));
  const shown = await davit.get(driver.name);
  expect(shown.outputs).toEqual({ id, driver: driver.name, state: 'active' });
  expect(JSON.stringify([created, updated, imported, shown])).not.toContain('planted');
  await succeeds(davit.delete(driver.name));
  expect(ids()).toEqual([]);
});

it('waits for the driver, and then for the template even with wait: false', async () => {
  fake.state.seconds = 5;
  await succeeds(davit.apply('slow', resource({ name: 'slow', hetznerConfig: { apiToken: 'planted' }, wait: false })));
  const [id] = ids();
  expect(await objectAt(id)).toMatchObject({ id, outputs: { state: 'active' }, claims: [{ resource: 'slow' }] });

  fake.state.nodepools = [{ id: 'c-1:np-1', name: 'workers', nodeTemplateId: id }];
  const refusals = [];
  fake.interference = (_call, answer) => {
    const reply = answer();
    if (reply.status === 405 && refusals.push(reply) === 2) fake.state.nodepools = [];
    return reply;
  };
  expect((await succeeds(davit.delete('slow'))).warnings).toEqual([expect.stringContaining('node pool workers')]);
  expect([ids(), (await objectAt(id)).code]).toEqual([[], 'NotFound']);
});

it('makes exactly one template when the answer to the create is lost', async () => {
  Object.assign(fake.state, { role: 'user', seconds: 20 });
  interfere('POST', (answer) => answer() && 'lost');
  await succeeds(davit.apply('lost', linode({ linodeConfig: { token: 'planted' } })));
  expect(ids()).toEqual([(await davit.get('lost')).outputs.id]);
  expect(Object.values(actionsOf(await succeeds(davit.plan('lost'))))).toEqual(['unchanged']);
});

it('makes no duplicate and drops no record when the token loses its rights', async () => {
  await succeeds(davit.apply('denied', linode()));
  const [id] = ids();
  fake.state.role = 'none';
  await fails(davit.apply('denied'), 'AccessDenied');
  await fails(davit.delete('denied'), 'AccessDenied');
  Object.assign(fake.state, { role: 'user', version: 'v2.12.0' });
  expect(await fails(davit.delete('denied'), 'InvalidRequest')).toContain('2.12 removed them');
  fake.state.version = 'v2.11.3';
  expect(actionsOf(await succeeds(davit.apply('denied')))).toEqual({ [id]: 'unchanged' });
  expect(ids()).toEqual([id]);
});

it('sends an update when only a password changes, or is dropped', async () => {
  await succeeds(davit.apply('password', linode({ linodeConfig: { token: 'planted-1' } })));
  const { changes } = await succeeds(davit.apply('password', linode({ linodeConfig: { token: 'planted-2' } })));
  expect(changes[0].fields).toEqual([{ path: '/linodeConfig/token', before: '(sensitive)', after: '(sensitive)' }]);
  expect(stored().linodeConfig.token).toBe('planted-2');
  await succeeds(davit.apply('password', linode()));
  expect(stored().linodeConfig.token).toBe('');
});

it('reports a vanished template as drift, and makes it again', async () => {
  await succeeds(davit.apply('vanished', linode()));
  const [id] = ids();
  fake.state.templates = {};
  expect(actionsOf(await succeeds(davit.refresh('vanished')))).toEqual({ [id]: 'create' });
  await succeeds(davit.apply('vanished'));
  expect(ids()).toEqual([(await davit.get('vanished')).outputs.id]);
});

it.each([true, false])('replaces by creating first, with wait: %s', async (wait) => {
  const name = `replaced-${wait}`;
  await succeeds(davit.apply(name, linode()));
  const [old] = ids();
  const changed = { useInternalIpAddress: false };
  expect(await fails(davit.apply(name, linode(changed, { replace: 'never' })), 'NotUpdatable')).toContain(old);

  fake.state.seconds = 5;
  const order = [];
  fake.interference = ({ method }, answer) => {
    const reply = answer();
    if (method === 'DELETE') order.push('old deleted');
    if (reply.body?.useInternalIpAddress === false && reply.body.state === 'active') order.push('new active');
    return reply;
  };
  const { changes } = await succeeds(davit.apply(name, linode(changed, { wait })));
  expect(changes).toMatchObject([{ id: old, action: 'replace', forcedBy: ['/useInternalIpAddress'] }]);
  expect([...new Set(order)]).toEqual(['new active', 'old deleted']);
  expect(ids()).toEqual([(await davit.get(name)).outputs.id]);
  expect(stored().useInternalIpAddress).toBe(false);
});

it('carries on with a replacement that was interrupted at either half', async () => {
  await succeeds(davit.apply('resumed', linode()));
  const [old] = ids();
  const changed = linode({ useInternalIpAddress: false });
  interfere('POST', () => rancherError(403, 'Forbidden', 'no'));
  await fails(davit.apply('resumed', changed), 'AccessDenied');
  expect([ids(), (await davit.get('resumed')).outputs.id]).toEqual([[old], old]);

  fake.state.nodes = [{ id: 'c-1:m-1', name: 'w1', nodeTemplateId: old }];
  const timedOut = davit.apply('resumed', { ...changed, options: { timeouts: { update: '30s' } } });
  expect(await fails(timedOut, 'NotStabilized')).toContain('in use by the node w1');
  const [, successor] = ids();
  fake.state.nodes = [];
  expect(actionsOf(await succeeds(davit.apply('resumed', changed)))).toEqual({
    [successor]: 'unchanged',
    [old]: 'delete',
  });
  expect(ids()).toEqual([successor]);
});

it('waits out throttling and server errors', async () => {
  const throttled = () => ({ status: 429, headers: { 'retry-after': '3' }, body: 'slow down' });
  const down = () => rancherError(503, 'ClusterUnavailable', 'down');
  interfere('POST', throttled, down, (answer) => answer() && down());
  await succeeds(davit.apply('patient', linode()));
  interfere('GET', down, throttled, down);
  await succeeds(davit.apply('patient', linode({ description: 'later' })));
  expect([ids().length, stored().description]).toEqual([1, 'later']);
});

it('imports by an old-style ID, with no change to plan, and for one resource unless another adopts it', async () => {
  const id = 'cattle-global-nt:nt-user-abc12-nt-xyz89';
  const values = { name: 'old', driver: 'linode', linodeConfig: { region: 'eu-west', token: 'planted' } };
  fake.state.templates[id] = { values, createdAt: 0, writtenAt: 0 };
  await fails(importing('first', 'user-abc12:nt-other'), 'NotFound');
  expect(actionsOf(await succeeds(importing('first', 'user-abc12:nt-xyz89')))).toEqual({ [id]: 'adopt' });
  const declared = linode({ name: 'old', linodeConfig: { region: 'eu-west' } });
  expect(actionsOf(await succeeds(davit.plan('first', declared)))).toEqual({ [id]: 'unchanged' });

  expect(await fails(importing('second', id), 'AlreadyExists')).toContain('held by the resource first');
  await succeeds(importing('second', id, { adopt: true }));
  expect((await objectAt(id)).claims).toEqual([{ resource: 'first' }, { resource: 'second' }]);
  await succeeds(davit.delete('second'));
  expect(stored().linodeConfig).toMatchObject(values.linodeConfig);
  await succeeds(davit.delete('first'));
  expect(ids()).toEqual([]);
});

it('refuses to import a template that another resource made, naming its ID', async () => {
  await succeeds(davit.apply('maker', linode()));
  expect(await fails(importing('taker', ids()[0]), 'AlreadyExists')).toContain(
    `${ids()[0]} is held by the resource maker`,
  );
});

it('trusts a private authority only if told to', async () => {
  const through = (connection) => davit.plan(connection, { ...linode(), connection });
  expect(await fails(through('untrusted'), 'NetworkFailure')).toMatch(/certificate/);
  await succeeds(through('trusted'));
  await succeeds(through('insecure'));
});

it('keeps secrets out of an error that echoes them, and out of the data folder', async () => {
  fake.interference = ({ method, body }, answer) =>
    method === 'POST' ? rancherError(422, 'InvalidFormat', JSON.stringify(body.linodeConfig)) : answer();
  const operation = await davit.apply('echoed', linode({ linodeConfig: { token: 'planted-token' } }));
  expect(await fails(operation, 'InvalidRequest')).toContain('"token":"(sensitive)"');

  const entries = readdirSync(davit.dataDir, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const files = entries.map((entry) => join(entry.parentPath, entry.name));
  expect(files.length).toBeGreaterThan(5);
  // The files of an execution go when it ends, which may be only now.
  const contents = await Promise.all(files.map((path) => readFile(path).catch(() => '')));
  expect(files.filter((_path, index) => contents[index].includes('planted'))).toEqual([]);
});

/** A template with a password, which no resource claims. */
async function someoneElses(name: string) {
  await succeeds(davit.apply(name, linode({ linodeConfig: { rootPass: 'theirs' } })));
  await succeeds(davit.delete(name, '?retain=true'));
  return ids()[0];
}

it('neither a replacement nor the rollback of a refused update loses an imported password', async () => {
  await succeeds(importing('heirloom', await someoneElses('heirloom')));
  expect(await fails(davit.apply('heirloom', linode({ useInternalIpAddress: false })), 'DataLoss')).toContain(
    'rootPass',
  );

  interfere('PUT', () => ({ status: 422, body: { type: 'error', status: 422, code: 'InvalidFormat', message: 'no' } }));
  const refused = await davit.apply(
    'heirloom',
    linode({ linodeConfig: { rootPass: 'ours' } }, { onFailure: 'rollback' }),
  );
  expect([refused.rollback, stored().linodeConfig.rootPass]).toEqual(['succeeded', 'theirs']);
});

it('cleaning up after a failed import leaves the template', async () => {
  const id = await someoneElses('botched');
  interfere('PUT', () => ({ status: 403, body: { type: 'error', status: 403, code: 'Forbidden', message: 'no' } }));
  await fails(importing('botched', id), 'AccessDenied');
  expect(actionsOf(await succeeds(davit.delete('botched')))).toEqual({ [id]: 'release' });
  expect(ids()).toEqual([id]);
});

it.each([0, 1])('keeps one template when a create is delivered twice, and answer %i arrives', async (arriving) => {
  interfere('POST', (answer) => [answer(), answer()][arriving]);
  const { warnings } = await succeeds(davit.apply(`repeated-${arriving}`, linode()));
  expect(ids()).toEqual([(await davit.get(`repeated-${arriving}`)).outputs.id]);
  expect(warnings).toEqual([expect.stringContaining('left by a repeated create, is deleted')]);
});

it('deletes the twin of a create that showed only after it was repeated', async () => {
  Object.assign(fake.state, { role: 'user', seconds: 100 });
  interfere('POST', (answer) => answer() && 'lost');
  await succeeds(davit.apply('twins', linode()));
  expect(ids()).toHaveLength(2);
  await succeeds(davit.delete('twins'));
  expect(ids()).toEqual([]);
});

it('sends the number 0, and says that adopt cannot find a template', async () => {
  const { warnings } = await succeeds(davit.apply('zero', linode({ linodeConfig: { swapSize: 0 } }, { adopt: true })));
  expect([stored().linodeConfig.swapSize, warnings.join()]).toEqual(['0', expect.stringContaining('use import')]);
});

it('does not quote a secret that a missing space has made part of its key', async () => {
  const message = await fails(
    davit.plan('slip', linode({ linodeConfig: { 'token:planted': true } })),
    'InvalidRequest',
  );
  expect(message).toContain('linodeConfig["token:..."]');
  expect(message).not.toContain('planted');
});

it('replaces a template on request, making the new one first', async () => {
  await succeeds(davit.apply('requested', linode()));
  const [id] = ids();
  expect(actionsOf(await succeeds(davit.apply('requested', linode({}, { forceReplace: [id] }))))).toEqual({
    [id]: 'replace',
  });
  expect((await davit.get('requested')).objects).toMatchObject([{ id: expect.not.stringContaining(id) }]);
  expect(ids()).toHaveLength(1);
  await succeeds(davit.delete('requested'));
});
