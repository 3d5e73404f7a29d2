import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { expect, it } from 'vitest';
import { readInput, tryInput } from '../../shared/model/input/read-input.ts';
import { drivers } from '../../shared/providers/rancher/drivers/table.ts';
import { newKey } from '../../shared/providers/rancher/node-template/id.ts';
import { nodeTemplateType as type } from '../../shared/providers/rancher/node-template/type.ts';
import { fullBlock, typeOnRancher } from '../support/node-templates.ts';

const problemsOf = (properties) => tryInput(type.schema, properties).problems ?? [];

it("reads Terraform's spelling, with its one-element block lists", () => {
  const properties = {
    name: 'a',
    engine_install_url: 'https://example.com',
    use_internal_ip_address: 'false',
    engine_opt: { log_driver: 'x' },
    node_taints: [{ key: 'k', value: '', effect: 'noexecute', time_added: '' }],
    linode_config: [],
    vsphere_config: [{ cpu_count: 4, vapp_ip_protocol: 'ipv4', boot2docker_url: 'u' }],
  };
  expect(readInput(type.schema, properties)).toEqual({
    name: 'a',
    engineInstallURL: 'https://example.com',
    useInternalIpAddress: false,
    engineOpt: { log_driver: 'x' },
    nodeTaints: [{ key: 'k', value: '', effect: 'noexecute', timeAdded: '' }],
    vsphereConfig: { cpuCount: 4, vappIpProtocol: 'ipv4', boot2dockerUrl: 'u' },
  });
});

it('reports all problems together, and quotes no value', () => {
  const problems = problemsOf({
    authKey: '{{resolve:secretsmanager:planted:password}}',
    cloudCredentialId: 'cc-planted',
    nodeTaints: [{ key: 'k', value: 'v', effect: 'Never' }],
    linodeConfig: { regoin: 'x', token: '(sensitive)', rootPass: 1234 },
    hetznerConfig: {},
  });
  expect(problems.map((problem) => problem.split(':')[0]).sort()).toEqual([
    'authKey',
    'cloudCredentialId',
    'hetznerConfig.apiToken',
    'input',
    'linodeConfig.regoin',
    'linodeConfig.rootPass',
    'linodeConfig.token',
    'name',
    'nodeTaints[0].effect',
  ]);
  expect(problems.join()).toMatch(/did you mean region.*has hetznerConfig and linodeConfig; keep one/);
  expect(problems.join()).not.toMatch(/planted|1234/);
});

it.each([
  [{}, /needs a driver block: amazonec2Config, .* or vsphereConfig/],
  [{ linodeConfig: { swapSize: '{{resolve:secretsmanager:x}}' } }, /swapSize: holds a .* reference/],
  [{ outscaleConfig: { accessKey: 'a' } }, /^outscaleConfig.secretKey: is required without cloudCredentialId$/],
  [{ outscaleConfig: {}, cloudCredentialId: 'cattle-global-data:cc-a' }, /^$/],
  [{ linodeConfig: {}, driverId: '../users' }, /driverId: must be an ID/],
  [{ vsphereConfig: { creationType: 'clone' } }, /must be vm, template, library or legacy/],
  [
    { harvesterConfig: { vmNamespace: 'a', sshUser: 'b', diskInfo: '{}', diskSize: '40' } },
    /diskInfo: cannot be given with diskSize.*networkInfo: is required without networkName/,
  ],
])('judges %j', (properties, expected) => {
  expect(problemsOf({ name: 'a', ...properties }).join()).toMatch(expected);
});

it.each(drivers)('masks the secrets of $name, and nothing else', (driver) => {
  const properties = { name: 'a', authKey: 'planted', [driver.block]: fullBlock(driver, 1) };
  expect(JSON.stringify(type.mask(properties))).toBe(
    JSON.stringify(properties).replace(/planted[\w-]*/g, '(sensitive)'),
  );
});

it.each([
  ['user-abc12:nt-xyz89', 'cattle-global-nt:nt-user-abc12-nt-xyz89'],
  ['cattle-global-nt:nt-xyz89', 'cattle-global-nt:nt-xyz89'],
  ['cattle-global-nt:mine', 'cattle-global-nt:mine'],
])('identifies %s as %s', (text, id) => {
  expect(type.importing.identify(text)).toBe(id);
});

it.each(['', 'nt-xyz89', 'cattle-global-nt:', 'cattle-global-nt:../x', 'a:b:nt-c', 'c-abc12:np-x'])(
  'refuses the ID %j',
  (text) => {
    expect(() => type.importing.identify(text)).toThrow(/is not a node template's ID. Write cattle-global-nt:nt-xxxxx/);
  },
);

it('makes the same key from the same seed, but never one that is taken', () => {
  const key = newKey('GPU: workers', { seed: 's', existing: [] });
  expect(key).toMatch(/^GPU-workers\.\w{10}$/);
  expect(newKey('GPU: workers', { seed: 's', existing: [] })).toBe(key);
  expect(newKey('GPU: workers', { seed: 's', existing: [{ id: key }] })).not.toBe(key);
});

it('has an example that applies to a fresh simulated Rancher', async () => {
  const { properties } = load(readFileSync('examples/node-template.yaml', 'utf8'));
  const template = (await typeOnRancher()).template();
  await template.apply(properties);
  expect((await template.plan(properties)).action).toBe('unchanged');
});
