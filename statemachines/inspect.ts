import type { Successors } from './flow.ts';

/** Plan -> Finish. A refresh passes through Read for outputs, and an import through Update to set the mark. */
export const inspect: Successors = {
  plan: ['read', 'update'],
  read: [],
  update: [],
  finish: [],
};
