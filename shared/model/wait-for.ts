import * as z from 'zod';

export const waitRuleSchema = z.strictObject({
  kind: z.string().min(1).max(253).describe('Objects of this kind.'),
  name: z.string().max(253).optional().describe('Only objects with this name.'),
  namespace: z.string().max(253).optional().describe('Only objects in this namespace.'),
  for: z
    .string()
    .max(512)
    .describe('Such as condition=Synced, jsonpath={.status.phase}=Running, or create for no wait.'),
  failOn: z.string().max(512).optional().describe('When the object has failed, written like for.'),
});

export type WaitRule = z.infer<typeof waitRuleSchema>;
