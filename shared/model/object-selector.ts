import * as z from 'zod';

/** The keys with which a rule of `waitFor`, `sensitive` or `ignore` picks its Kubernetes objects. */
export const objectSelector = {
  kind: z.string().min(1).max(253).describe('The kind of object that the rule is for.'),
  name: z.string().max(253).optional().describe('Only objects with this name.'),
  namespace: z.string().max(253).optional().describe('Only objects in this namespace.'),
};
