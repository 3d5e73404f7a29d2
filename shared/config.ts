import * as z from 'zod';
import { namePattern } from './model/names.ts';
import { connectionSchema as kubernetes } from './providers/kubernetes/connection.ts';
import { connectionSchema as rancher } from './providers/rancher/connection.ts';
import { connectionSchema as scaleway } from './providers/scaleway/connection.ts';

/** The file that `serve --config` reads. The stack's props have the same shape. */
export const configSchema = z.strictObject({
  connections: z.record(
    z.string().regex(namePattern, 'must be 1 to 128 letters, digits, ".", "_" or "-"'),
    z.discriminatedUnion('provider', [kubernetes, rancher, scaleway]),
  ),
});
