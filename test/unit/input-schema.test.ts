import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { credentialSchema } from '../../shared/model/connection.ts';
import { readInput, tryInput } from '../../shared/model/input/read-input.ts';
import { optionsSchema } from '../../shared/model/options.ts';

const rule = z.strictObject({ verbs: z.array(z.string()).min(1), nonResourceURLs: z.array(z.string()).optional() });
const schema = z
  .strictObject({
    metadata: z.strictObject({ generateName: z.string(), labels: z.record(z.string(), z.string()).optional() }),
    rules: z
      .array(rule)
      .meta({ aliases: ['rule'] })
      .optional(),
    maxSize: z.int().min(0),
    publicIpV6: z.boolean(),
    port: z.union([z.number(), z.string()]),
    version: z.literal(2),
    doubled: z.number().transform((number) => number * 2),
    limits: z.record(z.string().regex(/^[a-z_]+$/), z.strictObject({ hardLimit: z.number().default(7) })),
    token: credentialSchema,
    url: z.url(),
    driver: z.discriminatedUnion('driverName', [
      z.strictObject({ driverName: z.literal('a'), diskSize: z.number() }),
      z.strictObject({ driverName: z.literal('b'), region: z.string() }),
    ]),
  })
  .partial();

describe('readInput', () => {
  it.each<[string, unknown, unknown]>([
    ['snake_case', { max_size: 1, public_ip_v6: true }, { maxSize: 1, publicIpV6: true }],
    ['PascalCase', { Metadata: { GenerateName: 'a' } }, { metadata: { generateName: 'a' } }],
    ['a one-element block list', { metadata: [{ generate_name: 'a' }] }, { metadata: { generateName: 'a' } }],
    ['an empty block list and null as absent', { metadata: [], maxSize: null, token: [] }, {}],
    ['a single block under an alias', { Rule: { verbs: ['get'] } }, { rules: [{ verbs: ['get'] }] }],
    [
      'scalars as strings',
      { maxSize: '0', publicIpV6: 'false', version: '2' },
      { maxSize: 0, publicIpV6: false, version: 2 },
    ],
    ['a string that a union takes as it is', { port: '80' }, { port: '80' }],
    ['the input of a transform', { doubled: '2' }, { doubled: 4 }],
    [
      'blocks in a map',
      { limits: { max_size: { hard_limit: '1' }, b: {} } },
      { limits: { max_size: { hardLimit: 1 }, b: { hardLimit: 7 } } },
    ],
    ['a union of blocks', { token: [{ Env: 'A' }] }, { token: { env: 'A' } }],
    [
      'a discriminated union',
      { driver: { driver_name: 'a', disk_size: '1' } },
      { driver: { driverName: 'a', diskSize: 1 } },
    ],
  ])('accepts %s', (_name, given, expected) => {
    expect(readInput(schema, given)).toStrictEqual(expected);
  });

  it.each(['non_resource_urls', 'NonResourceURLs', 'NonResourceUrls', 'nonResourceUrls'])(
    'knows the acronym in %s',
    (key) => {
      expect(readInput(rule, { verbs: ['get'], [key]: ['/'] })).toEqual({ verbs: ['get'], nonResourceURLs: ['/'] });
    },
  );

  it("never touches the keys or values of a user's map", () => {
    const labels = { generate_name: '1', GenerateName: 'true', 'a.b/c': '' };
    expect(readInput(schema, { metadata: { generateName: 'a', labels } }).metadata?.labels).toEqual(labels);
  });

  it.each([false, 'false'])('takes %j for the off that YAML made it from', (drift) => {
    expect(readInput(optionsSchema, { drift })).toEqual({ drift: 'off' });
  });

  it('gives the same result when every number and boolean arrives as a string', () => {
    fc.assert(
      fc.property(
        fc.nat(),
        fc.boolean(),
        fc.double({ noNaN: true, min: 0, max: 1e300 }),
        (maxSize, publicIpV6, doubled) => {
          const typed = { maxSize, publicIpV6, doubled };
          const strings = Object.fromEntries(Object.entries(typed).map(([key, value]) => [key, String(value)]));
          expect(readInput(schema, strings)).toEqual(readInput(schema, typed));
        },
      ),
      { seed: 4 },
    );
  });

  it('throws all problems together', () => {
    const given = { wiat: true, timeouts: { create: 'soon' }, allowDataLoss: 3, replace: 'always' };
    expect(() => readInput(optionsSchema, given, 'options')).toThrow(
      [
        '4 problems:',
        '- options.wiat: unknown key; did you mean wait?',
        '- options.timeouts.create: must be a duration such as 90s or 5m, from 1s to 3h',
        '- options.replace: must be auto or never',
        '- options.allowDataLoss: must be true or false, or a list',
      ].join('\n'),
    );
  });
});

describe('tryInput', () => {
  it.each<[unknown, string]>([
    ['text', 'properties: must be a mapping'],
    [{ rule: [{}] }, 'properties.rules[0].verbs: is required'],
    [{ rules: [{ verbs: [] }] }, 'properties.rules[0].verbs: must not be empty'],
    [{ rules: [{ verbs: 'get' }] }, 'properties.rules[0].verbs: must be a list'],
    [{ maxSize: 1, max_size: 1 }, 'properties.maxSize: is given twice, as maxSize and as max_size; keep one'],
    [{ max_sise: 1 }, 'properties.max_sise: unknown key; did you mean maxSize?'],
    [{ maxSize: '' }, 'properties.maxSize: must be a number'],
    [{ maxSize: '1.5' }, 'properties.maxSize: must be a whole number'],
    [{ maxSize: -1 }, 'properties.maxSize: must be at least 0'],
    [{ publicIpV6: 'maybe' }, 'properties.publicIpV6: must be true or false'],
    [{ url: 'nowhere' }, 'properties.url: must be a valid url'],
    [{ metadata: [{}, {}] }, 'properties.metadata: must be a mapping'],
    [
      { metadata: { generateName: 'a', labels: { 'a/b': 1 } } },
      'properties.metadata.labels["a/b"]: must be a string; quote it',
    ],
    [{ limits: { A: {} } }, 'properties.limits.A: the key must match /^[a-z_]+$/'],
    [{ token: {} }, 'properties.token: needs secret, env or file'],
    [{ token: { env: 1 } }, 'properties.token.env: must be a string; quote it'],
    [{ driver: { driverName: 'c', region: 'x' } }, 'properties.driver.driverName: must be a or b'],
    [{ driver: { driverName: 'b' } }, 'properties.driver.region: is required'],
  ])('reports %j as "%s"', (given, problem) => {
    expect(tryInput(schema, given, 'properties')).toEqual({ problems: [problem] });
  });

  it.each(['__proto__', 'constructor'])('takes %s for an unknown key', (key) => {
    expect(tryInput(rule, JSON.parse(`{"verbs":["get"],"${key}":{}}`))).toEqual({
      problems: [expect.stringMatching(`^${key}: unknown key`)],
    });
  });

  it('never throws, changes its input or quotes a value', () => {
    const key = fc.constantFrom(...Object.keys(schema.shape), 'verbs', 'env', 'driver_name', 'labels', 'other');
    const value = fc.anything({ key, values: [fc.constantFrom<unknown>('hunter2', 8675309, null, true)], maxDepth: 3 });
    fc.assert(
      fc.property(fc.dictionary(key, value), (given) => {
        const before = JSON.stringify(given);
        const result = tryInput(schema, given);
        expect(JSON.stringify(given)).toBe(before);
        if ('problems' in result) expect(result.problems.join()).not.toMatch(/hunter2|8675309|Invalid/);
      }),
      { seed: 5, numRuns: 500 },
    );
  });
});
