import * as z from 'zod';

/** The query parameters of a list whose cursors have the given form. */
export const paging = (cursor: RegExp) => ({
  cursor: z
    .string()
    .regex(cursor, 'must be the cursor of the page before')
    .optional()
    .describe('The cursor of the page before.'),
  limit: z.int().min(1).max(1000).default(100).describe('The most items in one page.'),
});
