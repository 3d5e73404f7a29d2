import { expect, it } from 'vitest';
import { nodeTemplateType as type } from '../../shared/providers/rancher/node-template/type.ts';
import { rancherError, token, typeOnRancher } from '../support/node-templates.ts';

const linode = (block = {}) => ({ name: 'web', linodeConfig: block });
const openstack = { name: 'a', openstackConfig: { authUrl: 'u', availabilityZone: 'z', region: 'r' } };
const failure = (code: string, words: RegExp) => ({ code, message: expect.stringMatching(words) });

async function applied(options?) {
  const world = await typeOnRancher(options);
  const made = world.template();
  await made.apply(linode());
  return Object.assign(world, { made });
}

it('says that Rancher 2.12 has no node templates, and takes none for gone', async () => {
  const { fake, made, template } = await applied();
  fake.state.version = 'v2.12.1';
  const attempts = [made.inspect, made.delete, template().inspect, template(made.known.uid).import];
  for (const attempt of [...attempts, () => template().plan(linode())]) {
    await expect(attempt()).rejects.toMatchObject(
      failure('InvalidRequest', /v2\.12\.1 .* 2\.12 removed them.* docs\/guides\/machine-configs\.md/),
    );
  }
});

it('takes a 403 for gone only if a whole list lacks the template', async () => {
  const world = await applied({ role: 'user', pageSize: 1 });
  const { fake, made } = world;
  for (const id of ['a:1', 'a:2']) fake.state.templates[id] = { values: {}, createdAt: 0, writtenAt: 0 };
  world.interference = ({ url }, answer) =>
    url.pathname.includes(':') ? rancherError(403, 'Forbidden', '') : answer();
  await expect(made.inspect()).rejects.toMatchObject(failure('AccessDenied', /refused to read the node template/));

  delete fake.state.templates[made.known.uid];
  expect(await made.inspect()).toEqual({ state: 'absent' });
  expect(await made.delete()).toEqual({ state: 'gone' });
  fake.state.role = 'none';
  await expect(made.inspect()).rejects.toMatchObject(failure('AccessDenied', /refused to list/));
});

it('waits for a new template that cannot be read yet, but not for ever', async () => {
  const world = await applied({ role: 'user', seconds: 3600 });
  expect((await world.made.inspect()).readiness).toMatchObject({ state: 'waiting', binding: true });
  expect((await world.made.plan(linode())).state).toBe('not-yet');
  expect((await world.made.delete()).state).toBe('not-yet');
  world.skippedMs = 301_000;
  expect(await world.made.inspect()).toEqual({ state: 'absent' });
});

it('finds a template by its mark under another name, and prefers it to a clone', async () => {
  const { fake, made, connect } = await applied({ pageSize: 1 });
  made.stored().name = 'renamed';
  const original = fake.state.templates[made.known.uid];
  fake.state.templates['a:clone'] = { ...original, createdAt: original.createdAt + 1 };
  expect((await type.read(await connect(), { id: 'key', mark: made.known.mark })).uid).toBe(made.known.uid);
});

it.each([
  ['a page', { status: 404, body: '<html>Not found</html>' }, /not JSON/],
  ['JSON of another service', { status: 200, body: { hello: 'world' } }, /something other than/],
])('does not take %s for an answer', async (_what, reply, words) => {
  const world = await applied();
  world.interference = () => reply;
  await expect(world.made.inspect()).rejects.toMatchObject(failure('NetworkFailure', words));
  await expect(world.template().inspect()).rejects.toMatchObject(failure('NetworkFailure', words));
});

it('takes a pair of keys and a URL with a path, and says when the token is refused', async () => {
  const { fake, made, connect } = await applied();
  const [accessKey, secretKey] = token.split(':').map((env) => ({ env }));
  const paired = await connect({ url: `${fake.url}/dashboard/`, token: undefined, accessKey, secretKey });
  expect((await type.read(paired, made.known)).state).toBe('present');
  const refused = type.read(await connect({ token: { env: 'a:b' } }), made.known);
  await expect(refused).rejects.toMatchObject(failure('InvalidCredentials', /refused its credential/));
});

it.each([
  ['whole', (secret) => `bad value ${secret} here`, /422 InvalidFormat: bad value \(sensitive\) here/],
  ['escaped', (secret) => JSON.stringify({ secret }), /"secret":"\(sensitive\)"/],
  ['cut short', (secret) => `bad value ${secret.slice(0, 9)}...`, /\(422 InvalidFormat\)/],
])('keeps a secret that an error echoes %s out of the message', async (_how, echo, words) => {
  const world = await typeOnRancher();
  world.interference = ({ method, body }, answer) =>
    method === 'POST' ? rancherError(422, 'InvalidFormat', echo(body.linodeConfig.token)) : answer();
  const { message } = await world
    .template()
    .apply(linode({ token: 'planted"\nvalue' }))
    .catch((error) => error);
  expect(message).toMatch(words);
  expect(message).not.toContain('planted');
});

it('does not quote an error that could hold the password being replaced', async () => {
  const world = await applied();
  await world.made.apply(linode({ token: 'planted' }));
  world.interference = ({ method }, answer) =>
    method === 'PUT' ? rancherError(422, 'Invalid', 'was planted') : answer();
  await expect(world.made.apply(linode({ token: 'other' }))).rejects.toThrow(/\(422 Invalid\)/);
});

it('asks once for a driver to be activated, and only in an apply', async () => {
  const { template, calls, warnings } = await typeOnRancher({ seconds: 3600 });
  const posts = () => calls.filter(({ method }) => method === 'POST').map(({ url }) => url.pathname + url.search);
  expect((await template().plan(openstack)).action).toBe('create');
  expect([warnings, posts()]).toEqual([[expect.stringContaining('An apply activates it')], []]);
  expect((await template().apply(openstack)).reason).toBe('the node driver openstack is downloading');
  expect(posts()).toEqual(['/v3/nodedrivers/openstack?action=activate']);
});

it('activates a driver again that was switched off under its template', async () => {
  const { fake, made, template } = await applied();
  fake.state.drivers.linode.activatedAt = undefined;
  await expect(template(made.known.uid).import()).rejects.toThrow(/linode, which is inactive/);
  expect((await made.plan(linode())).fields).toEqual([{ path: '/linodeConfig' }]);
  await made.apply(linode());
  expect((await made.plan(linode())).action).toBe('unchanged');
});

it.each([
  ['may not be activated', { role: 'user' }, {}, failure('AccessDenied', /Ask an administrator/)],
  ['is not registered', { drivers: {} }, {}, failure('InvalidRequest', /no node driver openstack/)],
  ['has no such ID', {}, { driverId: 'nd-none' }, failure('InvalidRequest', /no node driver nd-none/)],
  ['is another', {}, { driverId: 'linode' }, failure('InvalidRequest', /is the linode driver, not openstack/)],
  [
    'cannot be downloaded',
    { drivers: { openstack: { name: 'openstack', failure: 'checksum mismatch' } } },
    {},
    failure('NotStabilized', /checksum mismatch/),
  ],
])('explains a driver that %s', async (_why, state, properties, expected) => {
  const { fake, template } = await typeOnRancher();
  Object.assign(fake.state, state);
  await expect(template().apply({ ...openstack, ...properties })).rejects.toMatchObject(expected);
});

it('names the pools that use a template, and then the nodes', async () => {
  const { fake, made } = await applied();
  const nodeTemplateId = made.known.uid;
  fake.state.nodepools = [
    { id: 'c-1:np-1', name: 'workers', nodeTemplateId },
    { id: 'c-1:np-2', name: 'unrelated', nodeTemplateId: 'a:b' },
  ];
  fake.state.nodes = ['1', '2'].map((n) => ({ id: `c-1:m-${n}`, name: `w${n}`, nodeTemplateId }));
  expect((await made.delete()).reason).toMatch(/in use by the node pool workers \(c-1:np-1\)$/);
  fake.state.nodepools = [];
  expect((await made.delete()).reason).toMatch(/in use by the nodes w1 \(c-1:m-1\), w2 \(c-1:m-2\)$/);
  fake.state.nodes = [];
  expect(await made.delete()).toEqual({ state: 'gone' });
});
