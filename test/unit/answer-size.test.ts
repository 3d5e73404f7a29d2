import { expect, it } from 'vitest';
import { showOperation } from '../../shared/engine/operations.ts';
import { noRequest } from '../../shared/engine/requests/request.ts';
import { limits } from '../../shared/model/limits.ts';

const lambdaLimit = 6_000_000;

it.each([
  ['values', 10, [{ path: '/a', after: 'x'.repeat(2000) }], limits.objects],
  ['fields', 10, [{ path: `/${'x'.repeat(2000)}` }], limits.objects],
  ['fields and the last objects', limits.objectNameBytes, [], 1200],
])('an operation with the most objects fits in an answer, without %s', async (omitted, length, fields, listed) => {
  const changes = Array(limits.objects).fill({ id: `_/Role/_/${'"'.repeat(length)}`, action: 'update', fields });
  const store = { plan: async () => ({ changes }) };
  const shown = await showOperation({ store }, { value: { plan: 'plan', warnings: [], request: noRequest } });
  expect(JSON.stringify(JSON.stringify(shown)).length).toBeLessThan(lambdaLimit);
  expect(shown.changes.length).toBeGreaterThanOrEqual(listed);
  expect(shown.warnings).toEqual([expect.stringContaining(`so ${omitted} are left out`)]);
});

it('a plan that is too large loses the largest contents first, and keeps the rest', async () => {
  const creating = (id: string, length: number) => ({
    id,
    action: 'create',
    fields: [],
    content: { data: 'x'.repeat(length) },
  });
  const changes = [creating('large', limits.answerBytes), creating('small', 10), creating('middling', 2 ** 20)];
  const store = { plan: async () => ({ changes }) };
  const shown = await showOperation({ store }, { value: { plan: 'plan', warnings: [], request: noRequest } });
  expect(shown.changes.map(({ content }) => content?.data.length)).toEqual([undefined, 10, 2 ** 20]);
  expect(shown.warnings).toEqual([expect.stringContaining('the contents of 1 new object are left out')]);
});
