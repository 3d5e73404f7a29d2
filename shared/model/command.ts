import * as z from 'zod';
import { despiteProblems } from './input/problems.ts';
import { isSuspensionTime, limits, suspensionRule } from './limits.ts';
import { splitOperationId } from './names.ts';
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

export const importSchema = z
  .strictObject({
    type: z.string().max(128),
    connection,
    ids: z
      .array(z.string().min(1).max(1024))
      .min(1)
      .max(limits.objects)
      .optional()
      .describe(
        "The provider IDs of the objects to import, or for Kubernetes also kubectl's names, such as deployment/web. Required unless there are properties.",
      ),
    namespace: z
      .string()
      .regex(
        /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/,
        'must be up to 63 lower-case letters, digits and "-", with no "-" at either end',
      )
      .optional()
      .describe("Where to look for the ids that are kubectl's names. Default: in all namespaces."),
    properties: z
      .unknown()
      .optional()
      .describe(
        'In place of ids, for a Kubernetes type: properties as in an apply. The live objects that they name are imported unchanged, and the others are skipped with a warning.',
      ),
    uids: z
      .record(z.string().max(1024), z.string().max(256))
      .optional()
      .describe('The UID that each object must have, by ID. Another object with the same name is then refused.'),
    secrets: z
      .record(z.string(), z.record(z.string(), referringText))
      .optional()
      .describe(
        "Values that cannot be read back, such as a node template's passwords, by driver block and field name.",
      ),
    options: optionsSchema.optional(),
  })
  .refine(({ ids, properties }) => ids !== undefined || properties !== undefined, {
    path: ['ids'],
    message: 'is required, unless properties name the objects',
    ...despiteProblems,
  });

/** The body of a rollback, whose properties come from the revision. */
export const rollbackSchema = declarationSchema.pick({ options: true });

// Values that the HTTP API takes in its query, and the bus in a command.
export const messageSchema = z.string().max(limits.messageLength);
export const revisionNumberSchema = z.int().min(1);
export const planIdSchema = z.string().refine(splitOperationId, "must be the ID of a plan's operation");
export const suspensionTimeSchema = z.string().refine(isSuspensionTime, `must be ${suspensionRule}`);

/** What a command that writes, or plans a write, may have beside its declaration. */
export interface Remarks {
  message?: string;
  ignoreSuspension?: boolean;
}

export interface Declare extends Remarks {
  kind: 'declare';
  action: 'apply' | 'plan';
  body: unknown;
  keepOptions: boolean;
  /** The ID of the reviewed plan to apply. */
  plan?: string;
  /** The body is applied, and only the plan's deletions and replacements bind. */
  onlyDeletions?: boolean;
}

export interface Remove extends Remarks {
  kind: 'remove';
  action: 'delete' | 'plan';
  retain: boolean;
  options: Options;
  deleteAdopted?: boolean;
  /** The ID of the reviewed plan to apply. */
  plan?: string;
}

export interface Rollback extends Remarks {
  kind: 'rollback';
  action: 'rollback' | 'plan';
  body: unknown;
  to?: number;
}

export type ChangeSuspension =
  { kind: 'suspend'; action: 'suspend'; reason?: string; for?: string } | { kind: 'resume'; action: 'resume' };

/** A command that a plan is made for. */
export type Planned =
  | Declare
  | Remove
  | Rollback
  | ({ kind: 'import'; action: 'import' | 'plan'; body: unknown } & Remarks)
  | ({ kind: 'refresh'; action: 'refresh' } & Remarks);

/** A request as an entrance hands it to the engine. Bodies are not yet checked. */
export type Command = Planned | ChangeSuspension;

export const changesSuspension = (command: Command): command is ChangeSuspension =>
  command.kind === 'suspend' || command.kind === 'resume';
