import * as z from 'zod';
import { limits } from './limits.ts';
import { type Options, optionsSchema } from './options.ts';
import { referenceProblem, strayReferenceProblem } from './secret-reference.ts';

const textWithout = (problemOf: (value: string) => string | undefined) =>
  z.string().refine((value) => !problemOf(value), { error: ({ input }) => problemOf(String(input)) });

/** A string property. */
export const text = textWithout(strayReferenceProblem);

/** A string property whose references are resolved. */
export const referringText = textWithout(referenceProblem);

const connection = z.string().max(128).optional().describe('Optional when only one fits. Fixed by the first apply.');

/** Without `properties`, it means the stored resource with these options laid over its own. */
export const declarationSchema = z.strictObject({
  type: z.string().max(128).optional().describe('Fixed by the first apply.'),
  connection,
  properties: z.unknown().optional().describe("As the type's schema gives them."),
  options: optionsSchema.optional(),
});

export const importSchema = z.strictObject({
  type: z.string().max(128),
  connection,
  ids: z.array(z.string().min(1).max(1024)).min(1).max(limits.objects).describe('Provider IDs.'),
  uids: z
    .record(z.string().max(1024), z.string().max(256))
    .optional()
    .describe('By ID, the UID that an object must have. It keeps a namesake from being taken.'),
  secrets: z
    .record(z.string(), z.record(z.string(), referringText))
    .optional()
    .describe("Values that the remote system never returns, such as a node template's passwords, by block and key."),
  options: optionsSchema.optional(),
});

/** A request as an entrance hands it to the engine. Bodies are not yet checked. */
export type Command =
  | { kind: 'declare'; action: 'apply' | 'plan'; body: unknown; keepOptions: boolean }
  | { kind: 'remove'; action: 'delete' | 'plan'; retain: boolean; options: Options }
  | { kind: 'import'; action: 'import' | 'plan'; body: unknown }
  | { kind: 'refresh'; action: 'refresh' };
