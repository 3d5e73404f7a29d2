import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readDocuments } from '../../shared/model/input/documents.ts';
import { type Json, type JsonObject, stringifyJson } from '../../shared/model/json.ts';
import { manifestObjects } from '../../shared/providers/kubernetes/manifest/objects.ts';

const values = (text: string) => readDocuments(text, 'app.yaml').map(({ value }) => value);
const places = (text: string) => readDocuments(text, 'app.yaml').map(({ place }) => place);

describe('a YAML value', () => {
  it.each<[string, Json]>([
    ['[on, yes, y, Off, No, n, yEs]', [true, true, true, false, false, false, 'yEs']],
    ['[~, null, Null, nULL, ""]', [null, null, null, 'nULL', '']],
    ['[0644, 0o644, 089, 0x1F, 0b11, 1_000, 1e3, -0, .5]', [420, 420, 89, 31, 3, 1000, 1000, 0, 0.5]],
    ['[1:30, =, ., e3, 1e999, 1.2.3]', ['1:30', '=', '.', 'e3', '1e999', '1.2.3']],
    ['[2020-01-01, 2020-01-01T00:00:00Z]', ['2020-01-01', '2020-01-01T00:00:00Z']],
    ['[9007199254740993, -9223372036854775808]', [9007199254740993n, -9223372036854775808n]],
    ['[!!binary aGk=, !!str 1, !!int "1", !!float 1, !mine 1, ! 1]', ['hi', '1', 1, 1, '1', '1']],
    ['{on: 1, 0x10: 2, 1.50: 3, 1e7: 4, .inf: 5}', { true: 1, 16: 2, '1.5': 3, '1e+07': 4, '.inf': 5 }],
    ['{a: 1, a: 2}', { a: 2 }],
    ['{<<: {a: 1, b: 1}, b: 2}', { a: 1, b: 2 }],
    ['{b: 2, <<: {a: 1, b: 1}}', { a: 1, b: 1 }],
    ['{<<: [{a: 1}, {a: 2, b: 2}]}', { a: 1, b: 2 }],
    ['{"<<": {a: 1}}', { '<<': { a: 1 } }],
    ['[\n1,\n2\n]', [1, 2]],
    ['"a\nb"', 'a b'],
    ['[cat, -]', ['cat', '-']],
    ['[host:, b]', ['host:', 'b']],
    ['\t[a,\tb\tc]', ['a', 'b\tc']],
    ['"a"#comment', 'a'],
    ['\n|\n  a', 'a\n'],
    ['"it\\\'s"', "it's"],
    ['"a\\\n\n  b"', 'a\nb'],
    ['"a\\Nb\\x85"', 'a\u0085b\u0085'],
    ['"a\u0085b"', 'a b'],
    ['|\n  a\u2028  b\n', 'a\u2028b\n'],
    ["'a\u2029  b'", 'a\u2029b'],
    ['|\n  no final line break', 'no final line break\n'],
  ])('%j is read as kubectl reads it', (text, expected) => {
    expect(values(`v: ${text}`)).toEqual([{ v: expected }]);
  });

  it.each(['__proto__: {a: 1}', '{"__proto__": {"a": 1}}', '<<: [&x {__proto__: {a: 1}}, *x]'])(
    'has __proto__ as an ordinary key in %s',
    (text) => expect(stringifyJson(values(text))).toBe('[{"__proto__":{"a":1}}]'),
  );

  it('shares nothing between an anchor, its aliases and its merges', () => {
    const [{ a, b, c }] = values('a: &x {list: [1]}\nb: *x\nc: {<<: *x}') as [Record<string, JsonObject>];
    expect([b, c]).toEqual([a, a]);
    expect(new Set([a?.list, b?.list, c?.list]).size).toBe(3);
  });
});

describe('a stream of documents', () => {
  const clean = 'a: |\n  x\n---\nb: 2\n';

  it.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CRLF converted twice', clean.replaceAll('\n', '\r\r\n')],
    ['carriage returns alone', clean.replaceAll('\n', '\r')],
    ['a byte-order mark after a separator', '\uFEFFa: |\n  x\n---\n\uFEFFb: 2\n'],
    ['a byte-order mark before a separator', 'a: |\n  x\n\uFEFF---\nb: 2\n'],
    ['empty, null and comment-only documents', `---\n---\n# note\n--- # note\nnull\n---\n${clean}---`],
    ['end marks', 'a: |\n  x\n...\n---\nb: 2\n...\n'],
    ['concatenated JSON', '{"a":"x\\n"}{"b":2}'],
    ['JSON files joined with their marks', '\uFEFF{"a":"x\\n"}\r\n\uFEFF{"b":2}\r\n'],
    ['JSON between separators', '{"a":"x\\n"}\n---\n{"b":2}'],
    ['YAML that starts with a brace', '{a: "x\\n"}\n---\n{"b": 2,}'],
  ])('gives the clean result with %s', (_name, text) => {
    expect(values(text)).toEqual([{ a: 'x\n' }, { b: 2 }]);
  });

  it.each(['', '\n', '# note', '---\n...\n'])('has no documents in %j', (text) => expect(values(text)).toEqual([]));

  it('places each document at its first line of content', () => {
    expect(places('# note\n\na: 1\n---\n---\n# note\nb: 2')).toEqual(['app.yaml:3', 'app.yaml:7']);
    expect(places('\n{\n"a":1}\n\n{"b":2}\n---\nc: 3')).toEqual(['app.yaml:2', 'app.yaml:5', 'app.yaml:7']);
  });

  it('keeps in JSON what YAML would change', () => {
    expect(values('{"a":"x\u0085y\\\\","b":9223372036854775807}')).toEqual([{ a: 'x\u0085y\\', b: 2n ** 63n - 1n }]);
  });

  it('reads back any concatenated JSON', () => {
    const document = fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: 'binary', maxDepth: 3 }));
    fc.assert(
      fc.property(fc.array(document), fc.constantFrom('', '\n', ' \r\n'), (documents, gap) => {
        const texts = documents.map((value) => JSON.stringify(value));
        expect(values(texts.join(gap)).map((value) => stringifyJson(value))).toEqual(texts);
      }),
      { seed: 2 },
    );
  });

  it('reads real bundles, and reads them the same once sent as JSON', ({ skip }) => {
    const corpus = process.env.DAVIT_CORPUS;
    if (!corpus) return skip('DAVIT_CORPUS is not set');
    const folder = join(corpus, 'bundles');
    const files = readdirSync(folder).filter((file) => file.endsWith('.yaml'));
    expect(files).not.toEqual([]);
    for (const file of files) {
      const objects = manifestObjects(readDocuments(readFileSync(join(folder, file), 'utf8'), file));
      const json = objects.map((object) => stringifyJson(object)).join('\n');
      expect(manifestObjects(readDocuments(json, file))).toEqual(objects);
    }
  });
});
