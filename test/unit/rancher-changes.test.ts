import { expect, it } from 'vitest';
import { drivers } from '../../shared/providers/rancher/drivers/table.ts';
import { fullBlock, typeOnRancher } from '../support/node-templates.ts';

const linode = (block = {}, rest = {}) => ({ name: 'web', linodeConfig: block, ...rest });
const pathsOf = ({ fields }) => fields.map(({ path }) => path);

async function applied(properties, options?) {
  const world = await typeOnRancher(options);
  const template = world.template();
  expect((await template.apply(properties)).state).toBe('written');
  return Object.assign(world, { made: template });
}

it.each(drivers)('sets, changes, imports and clears every field of $name', async (driver) => {
  const declaring = (block) => ({ name: 'a', [driver.block]: block });
  const [first, second] = [fullBlock(driver, 1), fullBlock(driver, 2)];
  const { made, template, warnings } = await applied(declaring(first));
  expect((await made.plan(declaring(first))).action).toBe('unchanged');

  const plan = await made.plan(declaring(second));
  expect(pathsOf(plan)).toEqual(Object.keys(second).map((key) => `/${driver.block}/${key}`));
  await made.apply(declaring(second));
  expect(JSON.stringify(made.stored()[driver.wire])).not.toMatch(/-1"/);
  expect(JSON.stringify([plan, made.known, await made.inspect(), warnings])).not.toContain('planted');

  const copy = template(made.known.uid);
  const before = structuredClone(made.stored()[driver.wire]);
  expect((await copy.plan(await copy.import())).action).toBe('unchanged');
  expect(made.stored()[driver.wire]).toEqual(before);

  const needed = Object.entries(driver.fields).filter(([, { required, succeeds }]) => required || succeeds);
  await made.apply(declaring(Object.fromEntries(needed.map(([key]) => [key, first[key]]))));
  expect(JSON.stringify(made.stored()[driver.wire])).not.toMatch(/(?:plain|planted)-\w+-2/);
});

it('clears whatever leaves the declaration, and keeps what is from Rancher', async () => {
  const { made, sent } = await applied(
    linode(
      {},
      {
        description: 'd',
        authKey: 'k',
        engineInstallURL: 'u',
        engineEnv: { A: '1' },
        engineRegistryMirror: ['m'],
        nodeTaints: [{ key: 'k', value: 'v', timeAdded: '2025-01-01T01:00:00+01:00' }],
        labels: { team: 'a', 'team.rancher.io/ours': 'a' },
        annotations: { note: 'n', ownerBindingsCreated: 'true' },
      },
    ),
  );
  expect(sent('POST')[0].annotations).toEqual({ note: 'n', 'davit/mark': made.known.mark });
  made.stored().labels['ui.rancher.io/colour'] = 'red';

  await made.apply(linode());
  const { labels, annotations, engineEnv, ...rest } = made.stored();
  expect(rest).toMatchObject({
    description: '',
    authKey: '',
    engineInstallURL: '',
    engineRegistryMirror: [],
    nodeTaints: [],
  });
  expect({ labels, annotations, engineEnv }).toEqual({
    labels: { 'cattle.io/creator': 'norman', 'ui.rancher.io/colour': 'red' },
    annotations: { ownerBindingsCreated: 'true', 'davit/mark': made.known.mark },
    engineEnv: {},
  });
});

it('takes neither trimming, nor defaults, nor numbers for drift', async () => {
  const properties = linode({ stackscriptData: 'echo\n', swapSize: 256, region: '' }, { description: ' d ' });
  const { made, sent } = await applied(properties);
  expect((await made.plan(properties)).action).toBe('unchanged');
  await made.apply(properties);
  expect(sent('PUT')).toEqual([]);
});

it('shows drift with a new version, masking a secret that Rancher returns in clear', async () => {
  const properties = linode({}, { authKey: 'planted-1' });
  const { made } = await applied(properties);
  const { version } = await made.inspect();
  made.stored().authKey = 'planted-2';
  expect((await made.inspect()).version).not.toBe(version);
  made.stored().linodeConfig.region = 'eu-west';
  made.stored().labels['a/b'] = 'c';
  expect((await made.plan(properties)).fields).toEqual([
    { path: '/authKey', before: '(sensitive)', after: '(sensitive)' },
    { path: '/labels/a~1b', before: 'c' },
    { path: '/linodeConfig/region', before: 'eu-west', after: 'us-east' },
  ]);
});

it('leaves ignored fields to others once they are set', async () => {
  const ignore = [{ path: '/linodeConfig/region' }, { path: '/labels' }, { path: '/linodeConfig/token' }];
  const { made } = await applied(linode({ region: 'a', token: 't1' }, { labels: { a: '1' } }));
  await made.apply(linode({ region: 'b', token: 't2', tags: 'x' }), ignore);
  expect(made.stored()).toMatchObject({ labels: { a: '1' }, linodeConfig: { region: 'a', token: 't1', tags: 'x' } });
});

it("removes the former driver's block, with its secrets, on a switch", async () => {
  const { made } = await applied(linode({ token: 'planted' }));
  const next = { name: 'web', hetznerConfig: { apiToken: 't', serverLabels: { b: '2', a: '1=1' }, networks: 'x, y' } };
  expect((await made.plan(next)).fields[0]).toEqual({ path: '/driver', before: 'linode', after: 'hetzner' });
  await made.apply(next);
  expect(made.stored()).toMatchObject({
    linodeConfig: null,
    hetznerConfig: { serverLabel: ['a=1=1', 'b=2'], networks: ['x', 'y'], serverLocation: 'nbg1' },
  });
  expect((await made.plan(next)).action).toBe('unchanged');
});

it('sends a password again if the write that changed it went unanswered', async () => {
  const world = await applied(linode({ token: 'first' }));
  world.interference = (call, answer) => (call.method === 'PUT' ? answer() && 'lost' : answer());
  await expect(world.made.apply(linode({ token: 'second' }))).rejects.toMatchObject({ code: 'NetworkFailure' });
  expect(pathsOf(await world.made.plan(linode({ token: 'first' })))).toEqual(['/linodeConfig/token']);
});

it('leaves the password of an imported template alone until one is declared', async () => {
  const { made, template } = await applied(linode({ token: 'theirs' }));
  const imported = template(made.known.uid);
  await imported.import();
  await imported.apply(linode({ tags: 'x' }));
  expect(made.stored().linodeConfig.token).toBe('theirs');
  expect(pathsOf(await imported.plan(linode({ tags: 'x', token: 'ours' })))).toEqual(['/linodeConfig/token']);
});

it('does not take what a cloud credential holds for drift', async () => {
  const { fake, template, warnings } = await typeOnRancher();
  const cloudCredentialId = 'cattle-global-data:cc-abcde';
  const properties = { name: 'a', cloudCredentialId, outscaleConfig: { accessKey: 'inline' } };
  const made = template();
  await expect(made.apply(properties)).rejects.toThrow(/cloudCredentialId: Rancher has no such cloud credential/);

  fake.state.credentials[cloudCredentialId] = ['accessKey', 'secretKey', 'region'];
  await made.apply(properties);
  expect((await made.plan(properties)).action).toBe('unchanged');
  expect(warnings).toContain('Rancher discards outscaleConfig.accessKey if the cloud credential holds it.');
  await expect(made.apply({ ...properties, cloudCredentialId: 'a:b' })).rejects.toThrow(/no such cloud credential/);
});

it('warns that inline credentials outlast a move to a cloud credential', async () => {
  const { made, warnings } = await applied(linode({ token: 'inline' }));
  await made.plan(linode({}, { cloudCredentialId: 'cattle-global-data:cc-abcde' }));
  expect(warnings).toEqual([expect.stringContaining('keeps the credentials')]);
});

it('fails an update that Rancher ignores', async () => {
  const { made } = await applied(linode());
  await expect(made.apply(linode({}, { labels: { 'cattle.io/x': 'y' } }))).rejects.toMatchObject({
    code: 'NotUpdatable',
    message: expect.stringContaining('ignored the change to /labels/cattle.io~1x'),
  });
});

it("follows the server's own schema for defaults, passwords and missing fields", async () => {
  const world = await typeOnRancher();
  world.interference = (call, answer) => {
    const reply = answer();
    if (!call.url.pathname.endsWith('/linodeconfig')) return reply;
    const { uaPrefix: _missing, ...fields } = reply.body.resourceFields;
    const stated = { image: { type: 'string', default: 'linode/debian12' }, label: { type: 'password' } };
    return { status: 200, body: { resourceFields: { ...fields, ...stated } } };
  };
  const made = world.template();
  await expect(made.plan(linode({ uaPrefix: 'x' }))).rejects.toThrow(/linodeConfig.uaPrefix: .* has no such field/);
  await made.apply(linode({ label: 'a' }));
  expect(made.stored().linodeConfig.image).toBe('linode/debian12');
  expect((await made.plan(linode({ label: 'b' }))).fields[0].after).toBe('(sensitive)');
});

it('warns of a field that Rancher has no place for', async () => {
  const { warnings, sent } = await applied({ name: 'a', digitaloceanConfig: { ssh_key_path: '/key' } });
  expect(warnings).toEqual([expect.stringContaining('sshKeyPath is not sent')]);
  expect(sent('POST')[0].digitaloceanConfig).toMatchObject({ userdata: '', image: 'ubuntu-22-04-x64' });
});

it('keeps the live useInternalIpAddress when it is left out', async () => {
  const { made } = await applied(linode({}, { useInternalIpAddress: false }));
  expect((await made.expand(linode())).supersedes).toBeUndefined();
  expect((await made.plan(linode())).action).toBe('unchanged');
});
