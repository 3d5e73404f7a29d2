import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { findBinaries } from '../../infra/local/sandbox/binaries.ts';
import { hasCode } from '../../shared/model/errors.ts';
import { readDocuments } from '../../shared/model/input/documents.ts';
import { type Json, parseJson } from '../../shared/model/json.ts';

const oneOf = (choices: string) => fc.constantFrom(...choices.split('¦'));
const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((texts) => texts.join(''));
const repeated = (part: fc.Arbitrary<string>, maxLength: number, gap = '') =>
  fc.array(part, { minLength: 1, maxLength }).map((texts) => texts.join(gap));

const word = oneOf(
  'y¦Yes¦oN¦OFF¦n¦true¦~¦Null¦=¦a b¦a#b¦é¦.inf¦-.Inf¦.nan¦2020-01-01¦2020-01-01T00:00:00Z¦1:30¦__proto__',
);
const numeric = repeated(oneOf('0¦0¦1¦7¦9¦_¦.¦-¦+¦e¦E¦0x¦0b¦0o¦F¦9007199254740993¦9223372036854775808'), 4).filter(
  (text) => text !== '-' && !/^(?:---|\.\.\.)/.test(text),
);
const plain = fc.oneof(word, numeric);
const prose = 'a¦b c¦ ¦#¦: ¦\n¦\n\n¦\n      ¦\u0085¦\u2028¦😀';
const quoted = fc.oneof(
  joined(oneOf("'"), repeated(oneOf(`${prose}¦''¦\\¦"`), 5), oneOf("'")),
  joined(oneOf('"'), repeated(oneOf(`${prose}¦\\n¦\\N¦\\x85¦\\u00e9¦\\\\¦\\"¦\\'¦\\\n¦\\ `), 5), oneOf('"')),
);
const tagged = fc.oneof(joined(oneOf('!!str ¦!!int ¦!!float ¦!!bool ¦! ¦!mine '), plain), oneOf('!!binary aGk='));
const key = oneOf('a¦b¦c¦"<<"¦on¦No¦0x10¦1.50¦1e7¦2020-01-01¦__proto__');

// kubectl overlooks an infinity that a later duplicate key overwrites. We refuse every one.
const finite = fc.oneof(plain, quoted, tagged).filter((text) => !/\.(?:inf|nan)/i.test(text));

const { flow } = fc.letrec<{ flow: string; items: string; pairs: string }>((tie) => ({
  flow: fc.oneof({ maxDepth: 3 }, finite, oneOf('*one¦*two'), tie('items'), tie('pairs')),
  items: joined(
    oneOf('[¦[\n¦[\t'),
    repeated(fc.oneof(tie('flow'), oneOf('-¦host:')), 3, ',\n'),
    oneOf(']¦,]¦\n]¦]#c\n'),
  ),
  pairs: joined(
    oneOf('{¦{\n '),
    repeated(fc.oneof(joined(key, oneOf(': ¦:\t'), tie('flow')), oneOf('<<: *one¦<<: [*two, *one]')), 4, ', '),
    oneOf('}¦\n}'),
  ),
}));

const blockScalar = joined(
  oneOf('|¦>¦|-¦>-¦|+¦>+¦|2¦>2-¦| # c'),
  oneOf('\n    a¦\n\n    a'),
  repeated(oneOf('\n¦\n    ¦\n    b¦\n     c ¦\n    # d¦\n    ---¦\n    \te'), 4),
);
const entry = fc.oneof(
  joined(oneOf('  '), key, oneOf(': ¦:\t¦:\n    ¦: &three '), fc.oneof(flow, blockScalar)),
  joined(oneOf('  '), key, oneOf(':\n  - ¦: # c\n    - '), flow),
  oneOf('  <<: *one¦  <<: [*one, *two]¦# c¦  ? a\n  : b¦  a: one\n    two\n\n    three'),
);
const anchors = 'one: &one {a: 1, b: 1}\ntwo: &two {b: 2, c: [2]}\n';
const lineEnd = oneOf('\n¦\n¦\r\n');

const header = (name: string) => `apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: ${name}}\n`;

let kubectl: string;
let folder: string;

beforeAll(async () => {
  kubectl = (await findBinaries({ log: console.log })).kubectl ?? 'kubectl';
  folder = mkdtempSync(join(tmpdir(), 'davit-yaml-'));
  writeFileSync(join(folder, 'kubeconfig'), '');
});

afterAll(() => folder && rmSync(folder, { recursive: true }));

/** One run for all texts. kubectl abandons a file at its first error, so each text has its own. */
function readByKubectl(texts: string[]): Json[][] {
  const files = join(mkdtempSync(join(folder, 'run-')), 'files');
  mkdirSync(files);
  for (const [index, text] of texts.entries()) writeFileSync(join(files, `${index}.yaml`), text);
  const run = spawnSync(kubectl, ['patch', '--local', '-f', files, '--type', 'merge', '-p', '{}', '-o', 'json'], {
    env: { PATH: process.env.PATH, HOME: folder, KUBECONFIG: join(folder, 'kubeconfig') },
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  if (run.error) throw run.error;
  const results = texts.map((): Json[] => []);
  for (const json of run.stdout.split(/(?<=\n\})\n/).filter(Boolean)) {
    results[Number(/"name": "n(\d+)"/.exec(json)?.[1])]?.push(parseJson(json));
  }
  return results;
}

function readByUs(text: string): Json[] {
  try {
    return readDocuments(text, 'sample.yaml').map(({ value }) => value);
  } catch (error) {
    if (hasCode(error, 'InvalidRequest')) return [];
    throw error;
  }
}

function expectAgreement(texts: string[]): void {
  const theirs = readByKubectl(texts);
  expect(theirs.filter((objects) => objects.length > 0).length).toBeGreaterThan(texts.length / 2);
  for (const [index, text] of texts.entries()) expect(readByUs(text), JSON.stringify(text)).toEqual(theirs[index]);
}

describe('generated YAML is read, or refused, as by kubectl', () => {
  it('in scalars', () => {
    const bodies = fc.sample(
      fc.oneof(joined(oneOf('v: '), fc.oneof(plain, quoted, tagged)), joined(oneOf('v:\n  '), word, oneOf(': 1'))),
      {
        seed: 7,
        numRuns: 1500,
      },
    );
    expectAgreement(bodies.map((body, index) => `${header(`n${index}`)}${body}\n`));
  });

  it('in collections, with anchors, merges, blocks and loose indentation', () => {
    const samples = fc.sample(fc.tuple(repeated(entry, 4, '\n'), lineEnd), { seed: 8, numRuns: 1500 });
    expectAgreement(
      samples.map(([body, end], index) => `${header(`n${index}`)}${anchors}v:\n${body}`.replaceAll('\n', end)),
    );
  });

  it('in streams of documents', () => {
    const separator = repeated(oneOf('---\n¦--- # c\n¦---  \n# c\n\n¦---\nnull\n---\n'), 2);
    const document = joined(oneOf('NAME'), oneOf('¦v: |+\n  a\n\n¦v: 1\n...\n¦# c\n'));
    const stream = joined(oneOf('¦\uFEFF¦---\n¦# c\n---\n'), repeated(joined(document, separator), 3), document);
    const samples = fc.sample(fc.tuple(stream, lineEnd), { seed: 9, numRuns: 200 });
    expectAgreement(
      samples.map(([text, end], index) => text.replaceAll('NAME', header(`n${index}`)).replaceAll('\n', end)),
    );
  });
});
