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

const connection = z
  .string()
  .max(128)
  .optional()
  .describe(
    "The connection's name. Optional if only one connection fits the type. It cannot change after the first apply.",
  );

/** The body of an apply. Without `properties`, the stored resource is applied, and these options override its own. */
export const declarationSchema = z.strictObject({
  type: z.string().max(128).optional().describe('The resource type. It cannot change after the first apply.'),
  connection,
  properties: z.unknown().optional().describe('The properties, whose schema depends on the type.'),
  options: optionsSchema.optional(),
});

export const importSchema = z.strictObject({
  type: z.string().max(128),
  connection,
  ids: z
    .array(z.string().min(1).max(1024))
    .min(1)
    .max(limits.objects)
    .describe('The provider IDs of the objects to import.'),
  uids: z
    .record(z.string().max(1024), z.string().max(256))
    .optional()
    .describe('The UID that each object must have, by ID. Another object with the same name is then refused.'),
  secrets: z
    .record(z.string(), z.record(z.string(), referringText))
    .optional()
    .describe("Values that cannot be read back, such as a node template's passwords, by driver block and field name."),
  options: optionsSchema.optional(),
});

/** A request as an entrance hands it to the engine. Bodies are not yet checked. */
export type Command =
  | { kind: 'declare'; action: 'apply' | 'plan'; body: unknown; keepOptions: boolean }
  | { kind: 'remove'; action: 'delete' | 'plan'; retain: boolean; options: Options }
  | { kind: 'import'; action: 'import' | 'plan'; body: unknown }
  | { kind: 'refresh'; action: 'refresh' };
