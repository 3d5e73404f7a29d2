import type { Successors } from './flow.ts';

/**
 * Plan -> for each stage: [Delete (what is replaced)] -> Create (each once it is gone) -> Update
 *      -> Read (until ready) -> Delete -> Read (prune) -> Finish
 *
 * Steps with nothing to do are skipped. The ways back to Plan are a plan that proved out of date, and a rollback.
 */
export const createThenPoll: Successors = {
  plan: ['delete', 'create', 'update', 'read'],
  delete: ['read', 'create', 'update', 'plan'],
  create: ['update', 'read', 'delete', 'plan'],
  update: ['create', 'read', 'delete', 'plan'],
  read: ['delete', 'create', 'update'],
  finish: ['plan'],
};
