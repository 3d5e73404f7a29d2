import fc from 'fast-check';
import { dump } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { substitute } from '../../shared/custom-resource/substitutions.ts';
import { allows } from '../../shared/model/connection.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { readDocuments } from '../../shared/model/input/documents.ts';
import { parseJson, pathIn, pointerOf, stringifyJson } from '../../shared/model/json.ts';
import { parseDuration } from '../../shared/model/limits.ts';
import { checkName, splitOperationId } from '../../shared/model/names.ts';
import { piecesOf, referenceProblem } from '../../shared/model/secret-reference.ts';
import { fieldSet, fieldsOf, find, keyOf } from '../../shared/providers/kubernetes/fields/managed-fields.ts';
import { formatId, parseId } from '../../shared/providers/kubernetes/object-id.ts';
import { resourceTypes } from '../../shared/resource-types.ts';

const holds = (arbitrary, check, numRuns = 500) =>
  fc.assert(
    fc.property(arbitrary, (value) => void check(value)),
    { seed: 6, numRuns },
  );

/** Text made of a grammar's own words, which random characters would hardly ever spell. */
const soupOf = (words: string, maxLength = 12) =>
  fc.string({ unit: fc.constantFrom(...words.split('§')), maxLength, size: 'max' });

/** The result, or undefined if it was refused in the proper way. */
function unlessRefused(read: () => unknown) {
  try {
    return read();
  } catch (error) {
    if (error instanceof DavitError) return undefined;
    throw error;
  }
}

const awkward = soupOf('a§"§\'§\\§/§~§~1§\n§\t§\x1b[2J§\u2028§ §:§#§é§😀§__proto__§,12345678901234567890', 4);
const longInteger = fc.bigInt(2n ** 53n, 2n ** 63n - 1n).chain((size) => fc.constantFrom(size, -size));
const scalar = fc.oneof(awkward, fc.integer(), fc.constantFrom(null, true, false, 0.5));
const treeOf = (leaf) =>
  fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, leaf, fc.array(tie('value'), { maxLength: 3 }), tie('mapping')),
    mapping: fc.dictionary(awkward, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  })).mapping;
const valuesIn = (text: string) => readDocuments(text, 'text').map(({ value }) => value);

describe('JSON', () => {
  it('comes back as it was written, alone and in a stream', () =>
    holds(fc.array(treeOf(fc.oneof(scalar, longInteger)), { maxLength: 3 }), (values) => {
      expect(parseJson(stringifyJson(values))).toEqual(values);
      expect(valuesIn(values.map((value, at) => stringifyJson(value, at)).join(''))).toEqual(values);
    }));

  it('is taken exactly when JSON.parse takes it', () => {
    const item = soupOf('12345678901234567890§12345678901234567890§"a"§"§\\§-§0§.§e§ §null', 2);
    const texts = fc.tuple(item, item, item).map(([a, b, c]) => `{"n":12345678901234567890,${a}:[${b},${c}]}`);
    const takes = (parse, text: string) => {
      try {
        return parse(text) !== undefined;
      } catch {
        return false;
      }
    };
    holds(texts, (text) => expect(takes(parseJson, text)).toBe(takes(JSON.parse, text)), 3000);
    expect(() => parseJson('{"a":1,12345678901234567890 :1}')).toThrow(SyntaxError);
  });
});

describe('YAML', () => {
  // In brackets the writer's YAML 1.2 differs from kubectl's 1.1, so those are compared with kubectl itself.
  it('comes back as it was written in blocks', () =>
    holds(treeOf(scalar), (value) => expect(valuesIn(dump(value))).toEqual([value])));

  it.each([
    ['scalars', soupOf('0§1§9§_§.§e§-§+§0x§0b§0o§f§inf§!!int §!!float §!!binary §!!timestamp §: §99999999999', 7)],
    ['structure', soupOf('{§}§[§]§"a"§a§:§: §,§\n§\n  §- §&a §*a§<<: §---\n§1e999§|\n§>\n§\\§"§\r§\uFEFF§\u2028§\t')],
  ])('of any %s is refused, or is JSON', (_part, texts) =>
    holds(
      texts,
      (text) => {
        const values = unlessRefused(() => valuesIn(text)) ?? [];
        expect(stringifyJson(parseJson(stringifyJson(values)))).toBe(stringifyJson(values));
      },
      3000,
    ),
  );
});

it('a duration is its parts added up, or nothing', () => {
  holds(fc.tuple(fc.nat(99), fc.nat(999), fc.nat(9999)), ([h, m, s]) =>
    expect(parseDuration(`${h}h${m}m${s}s`)).toBe(h * 3600 + m * 60 + s),
  );
  holds(soupOf('1§0§.§h§m§S§-§e§ §\n', 5), (text) => expect(parseDuration(text) ?? 0).toBeGreaterThanOrEqual(0));
});

it('a pointer gives back its steps', () =>
  holds(fc.array(awkward), (path) => expect(pathIn(pointerOf(path))).toEqual(path)));

describe('an ID', () => {
  const part = soupOf('_§a§Kind§.§%§\n§ §?§:§é§\ud800§fr-par§11111111-2222-4333-8444-555555555555', 2);
  const ids = fc.oneof(
    fc.array(part, { minLength: 1, maxLength: 5 }).map((parts) => parts.join('/')),
    part.map((name) => `_/Kind/_/${name}`),
    fc.tuple(part, part).map((parts) => parts.join(':')),
  );

  it.each(resourceTypes.filter(({ importing }) => importing))(
    'of a $name is refused, or stays the same when it is read again',
    (type) =>
      holds(ids, (text) => {
        const id = unlessRefused(() => type.importing.identify(text));
        if (id !== undefined) expect(type.importing.identify(id)).toBe(id);
      }),
  );

  it('of a Kubernetes object has a name that fits in a URL and in a key', () => {
    holds(ids, (text) => {
      const identity = unlessRefused(() => parseId(text));
      if (!identity) return;
      expect(formatId(identity)).toBe(text);
      expect(new URL(`http://a/b/${encodeURIComponent(identity.name)}`).pathname).toMatch(/^\/b\/[^/]+$/);
    });
    expect(() => parseId(`_/Kind/_/${'語'.repeat(1000)}`)).toThrow(DavitError);
  });

  it('of an operation gives back its resource', () =>
    holds(soupOf('a§.§-§/§\n§A0', 4), (name) => {
      const serial = '0'.repeat(26);
      if (unlessRefused(() => checkName(name)))
        expect(splitOperationId(`${name}.${serial}`)).toEqual({ resource: name, serial });
    }));
});

it('a secret reference is either whole or a problem, and the text around it is kept', () =>
  holds(soupOf('{{resolve:secretsmanager:§{{resolve:secretsmanager:db§}}§}}§{§}§:§SecretString§a§ §\n', 6), (text) => {
    const pieces = piecesOf(text);
    const literal = pieces.filter((piece) => typeof piece === 'string');
    if (literal.length === pieces.length) expect(literal.join('')).toBe(text);
    expect(text.startsWith(pieces[0]) && text.endsWith(pieces.at(-1))).toBe(true);
    const unread = literal.some((piece) => piece.includes('{{resolve:secretsmanager:'));
    expect(referenceProblem(text) !== undefined).toBe(unread);
  }));

it('a substitution is refused, or gives JSON', () => {
  const value = fc.oneof(soupOf(`1§-§.§e§a§${'9'.repeat(200)}`, 4), fc.array(awkward, { maxLength: 2 }));
  const text = soupOf('{{davit:A}}§{{davit:A:number}}§{{davit:A:number}}§{{davit:§__proto__§}}', 2);
  holds(fc.tuple(text, value), ([given, A]) => {
    const filled = unlessRefused(() => substitute({ key: given }, { A }));
    if (filled) expect(valuesIn(stringifyJson(filled))[0].key).not.toBeNull();
  });
});

describe('managed fields', () => {
  const step = fc.oneof(
    awkward.map((key) => `f:${key}`),
    awkward.map((name) => `k:${JSON.stringify({ name })}`),
    scalar.map((value) => `v:${JSON.stringify(value)}`),
    fc.nat(3).map((index) => `i:${index}`),
  );

  it('come back from their set', () =>
    holds(fc.uniqueArray(fc.array(step, { minLength: 1, maxLength: 3 }), { selector: keyOf }), (fields) =>
      expect(fieldsOf({ fieldsV1: fieldSet(fields) }).sort()).toEqual(fields.toSorted()),
    ));

  it('are found under any key and in any list', () =>
    holds(fc.tuple(awkward, awkward, fc.array(scalar), step), ([key, name, others, stray]) => {
      const object = { [key]: [...others, { name }] };
      expect(find(object, [`f:${key}`, `k:${JSON.stringify({ name })}`])).toEqual([key, others.length]);
      expect(() => find(object, [`f:${key}`, stray, stray])).not.toThrow();
    }));
});

describe('an allow pattern', () => {
  it('has no special character but the star', () =>
    holds(
      fc.tuple(soupOf('a§b§.§*§*§(§\\', 5), soupOf('a§b§.', 5)),
      ([pattern, name]) => {
        const reference = new RegExp(`^${pattern.replace(/[.(\\]/g, '\\$&').replaceAll('*', '.*')}$`);
        expect(allows({ allow: [pattern] }, name)).toBe(reference.test(name));
      },
      3000,
    ));

  it('ends, however many stars it has', () =>
    expect(allows({ allow: [`${'*a'.repeat(40)}b`] }, 'a'.repeat(128))).toBe(false));
});
