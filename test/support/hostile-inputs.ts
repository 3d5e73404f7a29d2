import { gzipSync } from 'node:zlib';
import { limits } from '../../shared/model/limits.ts';

const size = limits.unpackedBytes - 1000;
/** The unit over and over, for nearly all the text that is allowed. */
const full = (unit: string, bytes = size) => unit.repeat(bytes / Buffer.byteLength(unit));
const times = (count: number, each: (index: number) => string) => Array.from({ length: count }, (_, at) => each(at));
const packed = (text: string) => gzipSync(text, { level: 1 });
const bomb = (first: string, wrap: (aliases: string) => string) =>
  `a0: &a0 ${first}\n${times(30, (at) => `a${at + 1}: &a${at + 1} ${wrap(`*a${at},`.repeat(9))}\n`).join('')}`;
const object = (rest: string, name = 'a') =>
  `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"${name}"},${rest}}`;
const role = (rest: string) => `{"type":"kubernetes_cluster_role","properties":{"metadata":{"name":"a"},${rest}}}`;
const reference = '{{resolve:secretsmanager:';

const values = /keys and values/;
const breaks = /line breaks, tabs and escapes/;

/** Manifests that are within the limit on size. Each has what a reader must answer. */
export const hostileManifests: [string, () => string, RegExp][] = [
  ['an alias bomb', () => bomb('[]', (aliases) => `[${aliases}]`), /aliases make/],
  ['a merge bomb', () => bomb('{k: v}', (aliases) => `{<<: [${aliases}]}`), /aliases make/],
  ['empty lists in JSON', () => `[${full('[],')}[]]`, values],
  ['empty mappings in a JSON stream', () => full('{}'), /documents/],
  ['tiny documents', () => 'a\n---\n'.repeat(900_000), /documents/],
  ['empty documents', () => full('---\n'), breaks],
  ['tiny scalars in YAML', () => `a: [${full('a,')}]`, values],
  ['empty pairs in YAML', () => `a: [${full('a: ,')}]`, values],
  ['as many pairs as are allowed', () => `a: [${'a: ,'.repeat(limits.valuesInYaml / 2 - 10)}]`, /kind is missing/],
  ['items to be disguised', () => `a: [${full('-,')}]`, values],
  ['gaps with tabs', () => `a: ${full('a\t')}`, breaks],
  ['carriage returns', () => `a: b${full('\r')}`, breaks],
  ['a block of short lines', () => `a: |\n${full(' a\n')}`, breaks],
  ['escapes in YAML', () => `a: "${full('\\n')}"`, breaks],
  ['doubled quotes', () => `a: '${full("''")}'`, breaks],
  ['as many line separators as are allowed', () => `a: "${'a\u2028 '.repeat(limits.lines - 10)}"`, /kind is missing/],
  ['escapes beside a long integer', () => `{"a":12345678901234567,"b":"${full('\\n')}"}`, /kind is missing/],
  ['open brackets', () => full('['), /levels deep/],
  ['a quote that is never closed', () => `{"a":"${full('x')}`, /never closed/],
  ['one long number', () => `a: ${full('9')}`, /kind is missing/],
  ['one long hexadecimal number', () => `a: 0x${full('f')}`, /kind is missing/],
  ['one long fraction', () => `a: .1${full('_1')}x`, /kind is missing/],
  ['blanks before a problem', () => `a: b${full(' ')}c: d`, /indentation/],
  ['one long name', () => object('"data":{}', full('n')), /metadata\.name is longer/],
  // The reference is malformed, as only the server knows whether the option sensitive allows one in this field.
  ['one long key', () => object(`"data":{"${full('k')}":"${reference}a b}}"}`), /reference/],
  [
    'many problems under long keys',
    () =>
      object(`"x":${`{"${'k'.repeat(50_000)}":`.repeat(150)}[${`"${reference}",`.repeat(500_000)}1]${'}'.repeat(150)}`),
    /reference/,
  ],
  ['a list of very many objects', () => `{"kind":"List","items":[${'{},'.repeat(1_900_000)}{}]}`, /limit is 5000/],
  [
    'openings of references',
    () => `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"},"stringData":{"a":"${full(reference)}"}}`,
    /malformed reference/,
  ],
];

const fanOut = (value, count: number) =>
  JSON.stringify({
    Type: 'kubernetes_cluster_role',
    Properties: { rules: Array(count).fill('{{davit:A}}') },
    Substitutions: { A: value },
  });
const deep = `${'['.repeat(100_000)}${']'.repeat(100_000)}`;

/** Whole requests, with the entrance that takes each. */
export const hostileRequests: [string, string, () => string | Buffer, RegExp][] = [
  ['a gzip bomb of 4 GB', 'api', () => Buffer.concat(Array(240).fill(gzipSync(full(' ', 2 ** 24)))), /32 MiB/],
  ['empty lists', 'api', () => packed(`{"properties":[${full('[],')}[]]}`), values],
  ['very many unknown keys', 'api', () => packed(`{${times(900_000, (at) => `"k${at}":1`)}}`), values],
  ['very many wrong items', 'api', () => packed(role(`"rules":[${'1,'.repeat(1_900_000)}1]`)), values],
  [
    'as many wrong keys as are allowed',
    'api',
    () => role(times(49_000, (at) => `"k${at}":1`).join()),
    /49000 problems/,
  ],
  ['one long key', 'api', () => packed(`{"${full('k')}":1}`), /unknown key/],
  ['one long type beside a problem', 'api', () => packed(`{"type":"${full('t')}","properties":{}}`), /at most 128/],
  ['deep nesting', 'event', () => `{"action":"plan","name":"a","properties":${deep}}`, /levels deep/],
  ['deep nesting', 'stack', () => `{"Type":"kubernetes_pool","Properties":{"a":${deep}}}`, /levels deep/],
  ['a long text that is put in many places', 'stack', () => fanOut('x'.repeat(100_000), 9000), /too large/],
  ['a long list that is put in many places', 'stack', () => fanOut(Array(9000).fill(''), 3000), /too large|values/],
  ['openings of placeholders', 'asset', () => `a: "${full('{{davit:')}"`, /kind is missing/],
  ['very many placeholders', 'asset', () => `a: "${full('{{davit:A}}')}"`, /too large/],
];
