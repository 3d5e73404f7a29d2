import { describe, expect, it } from 'vitest';
import { schemaOf } from '../../infra/local/simulated/rancher/schemas.ts';
import { initialState } from '../../infra/local/simulated/rancher/state.ts';
import { spellingsOf } from '../../shared/model/input/keys.ts';
import { driverNamed, drivers } from '../../shared/providers/rancher/drivers/table.ts';
import { commonFields } from '../../shared/providers/rancher/node-template/common-fields.ts';
import { nodeTemplateSchema } from '../../shared/providers/rancher/node-template/schema.ts';
import { corpusText, hasCorpus } from '../support/corpus.ts';
import { fullBlock, typeOnRancher } from '../support/node-templates.ts';

const recorded = (file: string) => JSON.parse(corpusText(file));
const listed = () => recorded('../contracts/rancher-drivers.json');
const orNull = (value) => (value?.length === 0 ? null : (value ?? null));

/** Every field that the server has for a driver, by its name there. */
const serverFields = ({ fields, serverOnlyFields }) => [
  ...fields.flatMap(({ wireName, server }) => (server ? { wireName, ...server } : [])),
  ...serverOnlyFields,
];

describe.runIf(hasCorpus("Rancher's recorded schemas"))("Rancher's recorded schemas", () => {
  it("has each of Terraform's fields outside the driver blocks", () => {
    const spellings = spellingsOf(nodeTemplateSchema.shape);
    for (const { terraformName, sensitive } of listed().template.fields) {
      if (terraformName === 'driver') continue;
      expect([...spellings.keys()]).toContain(terraformName);
      expect(Boolean(commonFields[spellings.get(terraformName)]?.secret), terraformName).toBe(sensitive);
    }
  });

  it.each(drivers)("has each of Terraform's fields for $name, with its rules", ({ name, block, fields }) => {
    const spellings = spellingsOf(nodeTemplateSchema.shape[block].unwrap().shape);
    for (const theirs of listed().drivers[name].fields) {
      const key = spellings.get(theirs.terraformName);
      const { wire = key, required = false, secret, choices = null, inCredential, preset, serverDefault } = fields[key];
      expect([key, required, Boolean(secret), choices, inCredential]).toEqual([
        key,
        theirs.required,
        theirs.sensitive,
        theirs.allowedValues,
        theirs.inCloudCredential,
      ]);
      if (theirs.server) expect(wire).toBe(theirs.wireName);
      if (theirs.default && theirs.terraformName !== 'userdata') expect(preset ?? serverDefault).toBe(theirs.default);
    }
  });

  it.each(drivers)("has each of the server's fields for $name, as has the simulated Rancher", ({ name, fields }) => {
    const theirs = serverFields(listed().drivers[name]).map((field) => [
      field.wireName,
      [field.type, orNull(field.default)],
    ]);
    const ours = Object.entries(fields).flatMap(([key, { wire = key, kind, secret, serverDefault }]) => {
      const type = { flag: 'boolean', text: secret === 'password' ? secret : 'string' }[kind] ?? 'array[string]';
      return wire === null ? [] : [[wire, [type, kind === 'flag' ? false : orNull(serverDefault)]]];
    });
    const simulated = schemaOf({ ...initialState(), drivers: { id: { name, activatedAt: 0 } } }, `${name}config`);
    const faked = Object.entries(simulated).map(([wire, field]) => [wire, [field.type, orNull(field.default)]]);
    expect(Object.fromEntries(ours)).toEqual(Object.fromEntries(theirs));
    expect(Object.fromEntries(faked)).toEqual(Object.fromEntries(theirs));
  });

  it.each(['amazonec2', 'azure', 'digitalocean', 'linode', 'vmwarevsphere'])(
    'sends what fits those of %s',
    async (name) => {
      const schemas = recorded('rancher/schemas.json');
      function misfits(type: string, value, verb: string, path: string): string[] {
        const [, inner] = /^(?:array|map)\[(.*)\]$/.exec(type) ?? [];
        if (inner && Array.isArray(value) !== type.startsWith('array')) return [path];
        if (inner) return Object.values(value).flatMap((item) => misfits(inner, item, verb, path));
        if (!schemas[type]) return typeof value === (type === 'boolean' ? type : 'string') ? [] : [path];
        return Object.entries(value).flatMap(([key, item]) => {
          const field = schemas[type].resourceFields[key];
          return field?.[verb] ? misfits(field.type, item, verb, `${path}/${key}`) : [`${path}/${key}`];
        });
      }

      const world = await typeOnRancher();
      world.interference = ({ url }, answer) => {
        const schema = schemas[url.pathname.replace('/v3/schemas/', '')];
        return schema ? { status: 200, body: schema } : answer();
      };
      const driver = driverNamed(name);
      const isServed = ([key]) => schemas[`${name}config`].resourceFields[driver.fields[key].wire ?? key];
      const template = world.template();
      for (const round of [1, 2]) {
        const block = Object.fromEntries(Object.entries(fullBlock(driver, round)).filter(isServed));
        await template.apply({
          name: 'a',
          nodeTaints: [{ key: 'k', value: 'v' }],
          labels: { a: 'b' },
          [driver.block]: block,
        });
      }
      expect(misfits('nodeTemplate', world.sent('POST')[0], 'create', '')).toEqual([]);
      expect(misfits('nodeTemplate', world.sent('PUT')[0], 'update', '')).toEqual([]);
    },
  );

  it('waits on the recorded refusals', async () => {
    const [inUse, noConfig] = recorded('rancher/errors.json').map(({ status, responseBody }) => ({
      status,
      body: responseBody,
    }));
    const world = await typeOnRancher();
    const [made, properties] = [world.template(), { name: 'a', linodeConfig: {} }];
    await made.apply(properties);
    world.interference = ({ method }, answer) => ({ DELETE: inUse, POST: noConfig })[method] ?? answer();
    expect((await made.delete()).reason).toContain('in use');
    expect((await world.template().apply(properties)).reason).toContain("does not take the node driver's block yet");
  });
});
