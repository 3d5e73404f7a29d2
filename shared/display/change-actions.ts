import type { ChangeAction } from '../model/operation.ts';

/** Each action's sign in a plan, and what it means when a refresh finds it. */
export const actionWords: Record<ChangeAction, { sign: string; drift: string }> = {
  create: { sign: '+', drift: 'missing' },
  update: { sign: '~', drift: 'changed' },
  replace: { sign: '-/+', drift: 'changed, needs replacing' },
  delete: { sign: '-', drift: 'no longer declared' },
  adopt: { sign: '<', drift: 'made by someone else' },
  release: { sign: '>', drift: 'no longer declared' },
  unchanged: { sign: '=', drift: 'unchanged' },
};
