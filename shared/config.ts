import * as z from 'zod';
import { namePattern } from './model/names.ts';
import { connectionSchema } from './providers/kubernetes/connection.ts';

/** The file that `serve --config` reads. The stack's props have the same shape. */
export const configSchema = z.strictObject({
  connections: z.record(
    z.string().regex(namePattern, 'must be 1 to 128 letters, digits, ".", "_" or "-"'),
    connectionSchema,
  ),
});
