import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { renderChangesAsMarkdown, renderOperationAsMarkdown } from '../../cli/render/markdown.ts';
import { operation } from '../support/rendering.ts';

const id = 'shop.01JZZZZZZZZZZZZZZZZZZZZZZZ';
const githubLimit = 65_536;
const comment = (overrides) =>
  renderOperationAsMarkdown(
    operation({ id, planOf: 'apply', expiresAt: '2030-01-08T00:00:00.000Z', ...overrides }),
  ).join('\n');
const times = (length, item) => Array.from({ length }, (_, index) => item(index));

it('shows the consent first, then the summary, the warnings, the changes by risk, and how to apply', () => {
  const text = comment({
    consent: { allowDataLoss: true },
    warnings: ['old API'],
    optionChanges: [{ path: '/protect', before: true }],
    changes: [
      { id: 'apps/Deployment/shop/web', action: 'update', fields: [{ path: '/spec/replicas', before: 1, after: 2 }] },
      { id: 'rbac.authorization.k8s.io/Role/shop/r', action: 'create', fields: [], content: { rules: ['all'] } },
      { id: '_/Namespace/_/old', action: 'delete', fields: [], cascade: ['_/Secret/old/key'] },
    ],
    summary: { create: 1, update: 1, delete: 1 },
  });
  expect(text.replaceAll('`', "'")).toBe(`<!-- davit-plan: ${id} -->

**This plan is allowed to**

'''text
lose data (allowDataLoss) in any object that it deletes or replaces
'''

### Plan of 'shop': 1 to create, 1 to update, 1 to delete; 1 option to change.

**Warnings**

'''text
Warning: old API
'''

**Options**

'''diff
- protect: true
'''

**Deletions and replacements**

'''diff
- namespace/old (delete), along with 1 other object
-     secret/key -n old (goes along)
'''

**Access control**

'''diff
+ role.rbac.authorization.k8s.io/r -n shop (create)
+     rules:
+     - all
'''

**Changes**

'''diff
~ deployment.apps/web -n shop (update)
    ~ spec.replicas: 1 -> 2
'''

To apply exactly this plan, before 2030-01-08T00:00:00Z:

'''text
davit apply shop --plan ${id}
'''

Plan ID: '${id}'`);
});

it("shows a failed plan's error and ID, and no way to apply it", () => {
  const text = comment({ status: 'failed', error: { code: 'Protected', message: 'one\ntwo' } });
  expect(text).toContain('### Plan of `shop` failed.\n\n**Error**\n\n```text\nProtected: one\n    two\n```');
  expect(text).toContain(`<!-- davit-plan: ${id} -->`);
  expect(text).not.toContain('--plan');
});

it('says so when two revisions do not differ', () => {
  expect(renderChangesAsMarkdown([])).toEqual(['No changes.']);
});

describe("users' text", () => {
  const markup = [
    '```',
    '````',
    '~~~',
    '`',
    '\n',
    '\r',
    '\u2028',
    ' ',
    '@team',
    '#1',
    '<img src=x>',
    '-->',
    '[a](b)',
    '\\',
  ];
  const text = fc.string({
    unit: fc.constantFrom(...markup, '<!-- davit-plan: other -->'),
    minLength: 1,
    maxLength: 6,
  });

  const everywhere = (text, action) => {
    const fields = [
      { path: `/${text}`, before: text, after: `${text}.`, manager: text },
      { path: text, after: [text] },
    ];
    const change = { action: 'replace', fields, forcedBy: [text], unchecked: text, note: text, cascade: [text] };
    return comment({
      action,
      resource: text,
      message: text,
      consent: { allowDataLoss: [text], forceReplace: [text] },
      optionChanges: fields,
      changes: [
        { id: text, ...change },
        { id: `_/ConfigMap/_/${text}`, action: 'create', fields: [], content: { [text]: text } },
        ...times(3, (index) => ({ id: text + index, action: 'update', fields })),
      ],
      warnings: [text],
      error: { code: 'InvalidRequest', message: text },
    });
  };

  /** What is not code, by CommonMark's rules for line endings, fences and code spans. */
  const proseOf = (markdown: string) =>
    `${markdown.replace(/\r\n?/g, '\n')}\n`
      .replace(/^ {0,3}(`{3,})[^`\n]*\n(?:[^\n]*\n)*? {0,3}\1`*[ \t]*\n/gm, 'BLOCK\n')
      .replace(/(?<!`)(`+)(?!`)[^\n]*?(?<!`)\1(?!`)/g, 'SPAN');

  it('appears only as code', () => {
    const property = fc.property(text, fc.constantFrom('plan', 'suspend'), (text, action) => {
      expect(proseOf(everywhere(text, action))).toBe(proseOf(everywhere('harmless', action)));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("cannot pass for the line with the plan's ID", () => {
    const property = fc.property(text, (text) => {
      expect(everywhere(text, 'plan').match(/(?<=^<!-- davit-plan: )\S+/gm)).toEqual([id]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('a large plan', () => {
  const create = (id, lines) => ({
    id,
    action: 'create',
    fields: [],
    content: { items: times(lines, (index) => `item-${index}`) },
  });
  const deletion = (index) => ({ id: `_/ConfigMap/shop/old-${index}`, action: 'delete', fields: [] });

  it('keeps its deletions, its roles and its small changes whole, and cuts the long ones', () => {
    const text = comment({
      changes: [
        ...times(50, (index) => create(`big-${index}`, 1000)),
        { id: 'web', action: 'update', fields: [{ path: '/image', before: 'web:1', after: 'web:2' }] },
        create('rbac.authorization.k8s.io/ClusterRole/_/wide', 1200),
        ...times(100, deletion),
      ],
    });
    expect(text.length).toBeLessThan(githubLimit);
    expect(text.match(/\(delete\)/g)).toHaveLength(100);
    expect(text.match(/more lines left out/g)).toHaveLength(50);
    for (const part of ['item-1199', '"web:1" -> "web:2"', 'Abridged']) expect(text).toContain(part);
  });

  it('counts the deletions that it has no room to name', () => {
    const text = comment({ changes: times(5000, deletion) });
    const [, counted] = /\(left out: (\d+) to delete\)/.exec(text);
    expect(text.match(/\(delete\)/g).length + Number(counted)).toBe(5000);
  });

  it('always fits a comment, and ends with its ID', () => {
    const size = fc.constantFrom(0, 1, 30, 700);
    const width = fc.constantFrom(1, 200, 70_000);
    const property = fc.property(size, size, size, width, (deletions, creates, messages, width) => {
      const long = 'x'.repeat(width);
      const text = comment({
        consent: { allowDataLoss: times(100, () => long.slice(0, 1024)), adopt: true },
        optionChanges: [{ path: '/ignore', after: long }],
        warnings: times(messages, () => long.slice(0, 2000)),
        error: { code: 'InvalidRequest', message: long },
        changes: [
          ...times(deletions, (index) => ({ ...deletion(index), note: long.slice(0, 2000) })),
          ...times(creates, (index) => create(`rbac.authorization.k8s.io/Role/shop/${index}`, 10)),
          { id: 'web', action: 'update', fields: [{ path: '/text', after: long }] },
        ],
      });
      expect(text.length).toBeLessThan(githubLimit - 4000);
      expect(text).toMatch(/\(adopt\).*~ web \(update\).*Plan ID: `[\w.]+`$/s);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});
