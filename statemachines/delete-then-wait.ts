import type { Successors } from './flow.ts';

/** Plan -> for each stage, reversed: Delete -> Read (until gone) -> Finish */
export const deleteThenWait: Successors = {
  plan: ['delete'],
  delete: ['read', 'plan'],
  read: ['delete'],
  finish: [],
};
