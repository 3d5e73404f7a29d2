import * as z from 'zod';
import { connectionKeys, credentialSchema } from '../../model/connection.ts';

export const connectionSchema = z.strictObject({
  provider: z.literal('kubernetes'),
  kubeconfig: credentialSchema,
  context: z.string().min(1).optional().describe("Default: the kubeconfig's current context."),
  ...connectionKeys,
});

export type KubernetesConnection = z.infer<typeof connectionSchema>;
