// Apart from rules.ts, which the command loads for every apply, and would load zod with.
import * as z from 'zod';
import { objectSelector } from '../object-selector.ts';

/** An object's ID is shown everywhere, so no rule may cover a part of it. */
const coversIdentity = /^\/(\*|apiVersion|kind|metadata(?!\/(annotations|labels)(\/|$)))(\/|$)/;

export const sensitiveRuleSchema = z.strictObject({
  ...objectSelector,
  path: z
    .string()
    .max(512)
    .startsWith('/', 'must be a JSON pointer such as /spec/password')
    .refine(
      (path) => !coversIdentity.test(path),
      'cannot cover apiVersion, kind or metadata, except for labels and annotations. Name a field such as /spec/password',
    )
    .describe('A JSON pointer, such as /spec/password. A step * stands for every key or item.'),
});

export type SensitiveRule = z.infer<typeof sensitiveRuleSchema>;
