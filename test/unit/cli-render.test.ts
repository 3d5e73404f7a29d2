import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { exitCodeOf } from '../../cli/commands/operate.ts';
import { renderChanges } from '../../cli/render/changes.ts';
import { renderField } from '../../cli/render/fields.ts';
import { renderHistory } from '../../cli/render/history.ts';
import { renderOutcome, renderWarningsAndError } from '../../cli/render/outcome.ts';
import { renderSchemaTree, type Schema } from '../../cli/render/schema-tree.ts';
import { paletteFor } from '../../cli/terminal/output.ts';
import { renderProgress, wrap } from '../../cli/terminal/progress.ts';
import { diffLines } from '../../shared/display/line-diff.ts';
import { printable } from '../../shared/display/printable.ts';
import type { Change, Operation } from '../../shared/model/operation.ts';
import { operation, plain } from '../support/rendering.ts';

describe('a plan', () => {
  it('shows each changed field, leaves out unchanged objects and ends with a summary', () => {
    const changes: Change[] = [
      { id: 'same', action: 'unchanged', fields: [] },
      { id: 'new', action: 'create', fields: [], unchecked: 'its kind is new' },
      {
        id: 'api',
        action: 'replace',
        forcedBy: ['/selector', '/other'],
        fields: [
          { path: '/selector', before: '1', after: 1 },
          { path: '/added', after: 9223372036854775807n },
          { path: '/removed', before: null, manager: 'kubectl-edit' },
          { path: '/password', before: '(sensitive)', after: '(sensitive)' },
          { path: '/unclaimed' },
        ],
      },
      { id: 'old', action: 'release', fields: [], note: 'kept by base' },
    ];
    const summary = { unchanged: 1, create: 1, replace: 1, release: 1 };
    expect(renderOutcome(operation({ changes, summary }), plain)).toEqual([
      '+ new (create)',
      '    not checked by the server: its kind is new',
      '-/+ api (replace)',
      '    ~ selector: "1" -> 1 (forces replacement)',
      '    + added: 9223372036854775807',
      '    - removed: null (set by kubectl-edit)',
      '    ~ password: (sensitive) -> (sensitive)',
      '    ~ unclaimed',
      '    replacement forced by other',
      '> old (release)',
      '    kept by base',
      '',
      'Plan of shop: 1 to create, 1 to replace, 1 to release, 1 unchanged.',
    ]);
  });

  it('shows a multi-line string as the lines that differ, with a little context', () => {
    const fields = [{ path: '/text', before: 'a\nb\nc\nd\ne\nf\n', after: 'a\nb\nc\nd\nE\nf\n' }];
    const lines = renderChanges([{ id: 'page', action: 'update', fields }], 'plan', plain);
    expect(lines.slice(2).map((line) => line.slice(8))).toEqual([
      '  (2 unchanged lines)',
      '  c',
      '  d',
      '- e',
      '+ E',
      '  f',
    ]);
  });

  it('shows a difference that is only a line ending', () => {
    const linesOf = (before: string, after: string) =>
      renderField({ path: '/a', before, after }, 'plan', plain)
        .slice(1)
        .map((line) => line.slice(4));
    expect(linesOf('a\n', 'a')).toEqual(['  a', '- ']);
    expect(linesOf('a\r\n', 'a\n')).toEqual(['- a\\r', '+ a']);
  });

  it('shows all of a long text that was rewritten', () => {
    const text = (word: string) => Array.from({ length: 20_000 }, (_, index) => word + index).join('\n');
    expect(diffLines(text('a'), text('b'))).toHaveLength(40_000);
  });
});

it('words drift as what is live and what is declared', () => {
  const fields = [
    { path: '/replicas', before: 1, after: 3, manager: 'kubectl' },
    { path: '/privileged', before: true },
    { path: '/paused', after: false },
  ];
  expect(renderChanges([{ id: 'api', action: 'update', fields }], 'drift', plain)).toEqual([
    '~ api (changed)',
    '    ~ replicas: is 1 (set by kubectl), declared as 3',
    '    ~ privileged: is true, not declared',
    '    ~ paused: is missing, declared as false',
  ]);
});

describe('an outcome', () => {
  it.each<[Partial<Operation>, string, number]>([
    [{ summary: { unchanged: 2 } }, 'Plan of shop: no changes (2 unchanged).', 0],
    [{ summary: { delete: 1 } }, 'Plan of shop: 1 to delete.', 2],
    [{ action: 'refresh', summary: { update: 1, create: 1 } }, 'Refresh of shop: 2 drifted, 0 unchanged.', 2],
    [{ action: 'apply', summary: { create: 2 } }, 'Apply of shop succeeded: 2 created.', 0],
    [{ action: 'apply', status: 'failed', summary: { create: 2 } }, 'Apply of shop failed. Planned: 2 to create.', 1],
    [
      { action: 'apply', summary: { update: 1 }, revision: 4 },
      'Apply of shop succeeded: 1 updated. Now at revision 4.',
      0,
    ],
    [{ action: 'apply', status: 'failed', revision: 4 }, 'Apply of shop failed. It was applying revision 4.', 1],
    [
      { action: 'rollback', summary: { update: 1 }, restores: 3, revision: 5 },
      'Rollback of shop to revision 3 succeeded: 1 updated. Now at revision 5.',
      0,
    ],
    [{ summary: { update: 1 }, restores: 3 }, 'Plan of shop going back to revision 3: 1 to update.', 2],
    [{ action: 'suspend', message: 'Suspended: incident' }, 'shop: Suspended: incident', 0],
    [{ action: 'delete', status: 'cancelled' }, 'Delete of shop was cancelled.', 1],
  ])('%j reads "%s" and has the detailed exit code %i', (overrides, summary, exitCode) => {
    expect(renderOutcome(operation(overrides), plain)).toEqual([summary]);
    expect(exitCodeOf(operation(overrides), { detailedExitcode: true })).toBe(exitCode);
    expect(exitCodeOf(operation(overrides), {})).toBe(exitCode === 1 ? 1 : 0);
  });

  it('tells warnings, then the error', () => {
    const error = { code: 'NotStabilized', message: 'one\ntwo' } as const;
    expect(renderWarningsAndError(operation({ warnings: ['old API'], error }), plain)).toEqual([
      'Warning: old API',
      'Error (NotStabilized): one',
      'two',
    ]);
  });
});

describe('the terminal', () => {
  it('gets no control character from any text', () => {
    const text = 'a\x1b[2J\x07\r\x9b\u202e\x7f';
    const fields = [
      { path: text, before: text, after: { [text]: text }, manager: text },
      { path: '/lines', after: `${text}\n${text}` },
      { path: `/${text}`, after: { [text]: [`${text}\n${text}`] } },
    ];
    const hostile = operation({
      id: text,
      resource: text,
      message: text,
      consent: { allowDataLoss: [text], forceReplace: [`_/Secret/_/${text}`] },
      optionChanges: fields,
      changes: [
        { id: text, action: 'replace', fields, forcedBy: [`${text}2`], unchecked: text, note: text, cascade: [text] },
        { id: `_/Secret/_/${text}`, action: 'create', fields: [], content: { [text]: `${text}\n${text}` } },
        ...[1, 2, 3].map((number) => ({ id: text + number, action: 'update', fields })),
      ],
      waitingOn: [{ id: text, reason: text }],
      warnings: [text],
      error: { code: 'InvalidRequest', message: text },
    });
    const lines = [renderOutcome, renderWarningsAndError, renderProgress].flatMap((render) => render(hostile, plain));
    expect([...lines, ...renderHistory([hostile], plain)].join('')).toMatch(/^[ -~]+$/);
  });

  it('gets JSON that still means the same', () => {
    const property = fc.property(fc.string({ unit: 'binary' }), (text) => {
      const value = `${text}\x9b\u2028`;
      expect(JSON.parse(printable(JSON.stringify(value)))).toBe(value);
    });
    fc.assert(property, { seed: 1 });
  });

  it.each([
    [true, {}, true],
    [false, { CI: 'true' }, false],
    [true, { NO_COLOR: '1' }, false],
    [true, { TERM: 'dumb' }, false],
    [false, { FORCE_COLOR: '1' }, true],
    [true, { FORCE_COLOR: '0' }, false],
  ])('(%s) with %j gets colour: %s', (isTTY, env, coloured) => {
    expect(paletteFor({ isTTY }, env).red('x') !== 'x').toBe(coloured);
  });

  it('gets all of a long line, in rows that fit', () => {
    const property = fc.property(fc.string({ size: 'large' }), fc.integer({ min: 1, max: 40 }), (line, width) => {
      const rows = wrap(line, width);
      expect(rows.join('')).toBe(line);
      expect(rows.filter((row) => row.length > width)).toEqual([]);
    });
    fc.assert(property, { seed: 1 });
  });

  it('is told of a few waits and a count of the rest', () => {
    const waitingOn = Array.from({ length: 8 }, (_, index) => ({ id: `o${index}`, reason: 'not ready' }));
    const lines = renderProgress(operation({ message: 'o0: not ready', waitingOn, rollback: 'running' }));
    expect(lines.slice(0, 2)).toEqual(['shop: rolling back: o0: not ready', '  o1: not ready']);
    expect(lines.at(-1)).toBe('  and 2 more');
  });
});

it("shows a type's fields as a tree", () => {
  const verbs = { type: 'array', items: { enum: ['get', 'list'] } };
  const schema: Schema = {
    required: ['rules', 'attach'],
    properties: {
      rules: { type: 'array', description: 'What it allows.', items: { type: 'object', properties: { verbs } } },
      labels: { type: 'object', additionalProperties: { type: 'string' } },
      attach: { anyOf: [{ type: 'boolean' }, { const: 'auto' }], default: true },
    },
  };
  expect(renderSchemaTree(schema, plain)).toEqual([
    '  rules    list of object            Required. What it allows.',
    '    verbs  list of ("get" | "list")',
    '  labels   map of string',
    '  attach   boolean | "auto"          Default: true.',
  ]);
});
