import * as z from 'zod';
import type { Sought } from '../../../model/resource-type.ts';

const memoSchema = z.object({
  /** A keyed digest of each value that was sent and cannot be read back, and a note of each key that is ours, by path. */
  sent: z.record(z.string(), z.string()).default({}),
  /** When it was created, until it has been read once. */
  unreadSince: z.number().optional(),
});

export type Memo = z.infer<typeof memoSchema>;

/** In place of a digest, while a write is under way that may or may not take effect. */
export const inDoubt = 'in doubt';

export const memoOf = ({ memo }: Sought): Memo => memoSchema.parse(memo ?? {});
