import * as z from 'zod';
import type { ObjectReference } from '../../../model/remote-object.ts';

const memoSchema = z.object({
  /** A keyed digest of each value that was sent and cannot be read back, and a note of each key that is ours, by path. */
  sent: z.record(z.string(), z.string()).default({}),
  /** When it was created, until it has been read once. */
  unreadSince: z.number().optional(),
});

export type ProviderState = z.infer<typeof memoSchema>;

/** In place of a digest, while a write is under way that may or may not take effect. */
export const inDoubt = 'in doubt';

export const providerStateOf = ({ providerState }: ObjectReference): ProviderState =>
  memoSchema.parse(providerState ?? {});
