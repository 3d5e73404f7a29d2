import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, it, vi } from 'vitest';
import { exitCodeOf } from '../../cli/commands/operate.ts';
import { sandboxNote } from '../../cli/commands/sandbox-note.ts';
import { renderOperationAsMarkdown } from '../../cli/render/markdown.ts';
import { renderOutcome } from '../../cli/render/outcome.ts';
import { howToApply } from '../../cli/render/summary.ts';
import { folderWith } from '../support/chart-files.ts';
import { operation, plain } from '../support/rendering.ts';

const hook = (event: string, name: string, more = {}) => ({
  event,
  id: `batch/Job/shop/${name}`,
  weight: 0,
  deletePolicies: ['before-hook-creation'],
  ...more,
});
const hooks = [hook('pre-upgrade', 'migrate', { weight: -1, content: { kind: 'Job' } }), hook('post-upgrade', 'check')];
const text = (overrides) => renderOutcome(operation(overrides), plain).join('\n');
const markdown = (overrides) => renderOperationAsMarkdown(operation(overrides)).join('\n');

describe('hooks', () => {
  it('are listed in order, with their content in a plan', () => {
    expect(text({ hooks })).toMatchInlineSnapshot(`
      "Hooks, in order:
          ! pre-upgrade: job.batch/migrate -n shop (weight -1; delete policy before-hook-creation)
              + kind: Job
          ! post-upgrade: job.batch/check -n shop (weight 0; delete policy before-hook-creation)

      Plan of shop: 2 hooks to run."
    `);
    expect(markdown({ hooks })).toMatchInlineSnapshot(`
      "### Plan of \`shop\`: 2 hooks to run.

      **Hooks, in order**

      \`\`\`diff
      ! pre-upgrade: job.batch/migrate -n shop (weight -1; delete policy before-hook-creation)
      +     kind: Job
      ! post-upgrade: job.batch/check -n shop (weight 0; delete policy before-hook-creation)
      \`\`\`

      Plan ID: \`shop.1\`"
    `);
    expect(text({ hooks, action: 'apply' })).toMatchInlineSnapshot(`
      "Hooks, in order:
          ! pre-upgrade: job.batch/migrate -n shop
          ! post-upgrade: job.batch/check -n shop

      Apply of shop succeeded: 2 hooks run."
    `);
  });

  it('are changes, even if no object changes', () => {
    const flags = { detailedExitcode: true };
    expect(exitCodeOf(operation({ hooks, summary: { unchanged: 1 } }), flags)).toBe(2);
    expect(exitCodeOf(operation({ hooks: [], summary: { unchanged: 1 } }), flags)).toBe(0);
  });

  it('fit into a comment, however many and large', () => {
    const content = { args: Array(20).fill('x'.repeat(400)) };
    const comment = markdown({
      hooks: Array.from({ length: 400 }, (_, at) => hook('pre-install', `j${at}`, { content })),
    });
    expect(comment.length).toBeLessThan(60_000);
    expect(comment).toContain('left out');
  });
});

it('shows notes only after a successful apply, where they cannot pass for anything else', () => {
  const notes = '\nOpen\tit.\x1b[2J\n```\n\n';
  expect(text({ action: 'apply', notes })).toMatch(/\n\nNotes:\n {4}Open {4}it\.\\u001b\[2J\n {4}```$/);
  expect(markdown({ action: 'rollback', notes })).toContain('\n    ```\n```\n');
  expect(text({ notes }) + text({ action: 'apply', status: 'failed', notes })).not.toContain('Open');
});

it('says that a plan is approximate, and offers no command for it', () => {
  const plan = { expiresAt: '2030-01-08T00:00:00.000Z', approximate: true };
  expect(text(plan)).toContain('This plan is approximate');
  expect(markdown(plan)).toContain('This plan is approximate');
  expect(howToApply(operation(plan))).toBeUndefined();
  expect(howToApply(operation({ ...plan, approximate: false }))).toBeDefined();
});

describe('the line about the sandbox', () => {
  const parent = mkdtempSync(join(tmpdir(), 'davit-data-'));
  afterAll(() => rmSync(parent, { recursive: true }));
  afterEach(() => vi.unstubAllEnvs());
  const served = { 'server.json': '{"url":"http://127.0.0.1:1","token":"t"}' };
  const sandbox = { data: folderWith(parent, { ...served, 'sandbox/port': '' }) };
  const failed = (message: string) => operation({ status: 'failed', error: { code: 'NotStabilized', message } });
  const waits = (id: string, reason: string) => operation({ status: 'waiting', waitingOn: [{ id, reason }] });

  it.each([
    failed('Internal error occurred: failed calling webhook "a.example.com"'),
    failed('The API /apis/metrics.k8s.io/v1beta1 is unavailable (503), so the state of its objects is unknown.'),
    waits('apiregistration.k8s.io/APIService/_/v1.example.com', 'it is not available yet'),
  ])('is added only there, case %#', (stuck) => {
    expect(sandboxNote(stuck, sandbox)).toEqual([expect.stringContaining('pods are simulated')]);
    expect(sandboxNote(stuck, { data: folderWith(parent, served) })).toEqual([]);
    vi.stubEnv('DAVIT_URL', 'http://127.0.0.1:2');
    expect(sandboxNote(stuck, sandbox)).toEqual([]);
  });

  it('is not added to any other failure', () => {
    expect(sandboxNote(failed('admission webhook "a" denied the request'), sandbox)).toEqual([]);
  });
});
