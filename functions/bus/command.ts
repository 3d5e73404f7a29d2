import * as z from 'zod';
import {
  type Command,
  messageSchema,
  planIdSchema,
  revisionNumberSchema,
  suspensionTimeSchema,
} from '../../shared/model/command.ts';
import { problemsError } from '../../shared/model/errors.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import { anyNamePattern, nameRule } from '../../shared/model/names.ts';
import { actions } from '../../shared/model/operation.ts';
import { forRemoval, optionsSchema } from '../../shared/model/options.ts';

const heading = {
  action: z.enum(actions),
  name: z
    .string()
    .regex(anyNamePattern, `must be ${nameRule}`)
    .refine((name) => !/^\.\.?$/.test(name), 'cannot be "." or ".."'),
  requestId: z.union([z.string().min(1).max(256), z.int()]).optional(),
};

/** The least that a command must have for its failure to be recorded on an operation. */
export const headingSchema = z.object(heading);

const commandSchema = z.strictObject({
  ...heading,
  sequence: z.union([z.string().regex(/^\d{1,80}$/, 'must be a whole number, 0 or more'), z.int().min(0)]).optional(),
  force: z.boolean().optional(),
  delete: z.boolean().optional(),
  retain: z.boolean().optional(),
  allowDataLoss: z.boolean().optional(),
  keepOptions: z.boolean().optional(),
  deleteAdopted: z.boolean().optional(),
  ignoreSuspension: z.boolean().optional(),
  message: messageSchema.optional(),
  // Elsewhere null stands for a missing key. Here it would turn a reviewed write into an unreviewed one.
  plan: planIdSchema.nullable().optional(),
  to: revisionNumberSchema.optional(),
  reason: messageSchema.optional(),
  for: suspensionTimeSchema.optional(),
  type: z.unknown().optional(),
  connection: z.unknown().optional(),
  properties: z.unknown().optional(),
  ids: z.unknown().optional(),
  namespace: z.unknown().optional(),
  options: z.unknown().optional(),
});

type Given = z.infer<typeof commandSchema>;

export function readCommand(detail: unknown): { command: Command; sequence?: string; force?: boolean } {
  const given = readInput(commandSchema, detail, 'detail');
  const problems = misplacedKeys(given);
  if (problems.length > 0) throw problemsError(problems);
  return { command: commandOf(given), sequence: given.sequence?.toString(), force: given.force };
}

/** An apply that ignored `retain` or `to`, say, would not do what the sender meant. */
function misplacedKeys(given: Given): string[] {
  const { action, to } = given;
  const removes = action === 'delete' || (action === 'plan' && given.delete === true);
  const rollsBack = action === 'rollback' || (action === 'plan' && !removes && to !== undefined);
  return [
    given.delete && !removes && 'delete: is for the action plan',
    given.retain && !removes && 'retain: is for a deletion',
    given.deleteAdopted && !removes && 'deleteAdopted: is for a deletion',
    given.allowDataLoss && !removes && 'allowDataLoss: belongs under options',
    given.ids !== undefined && action !== 'import' && 'ids: is for the action import',
    given.namespace !== undefined && action !== 'import' && 'namespace: belongs under properties',
    given.plan && action !== 'apply' && action !== 'delete' && 'plan: is for the actions apply and delete',
    given.plan === null && "plan: is null. Give a plan's ID, or leave the key out to write without one",
    to && !rollsBack && 'to: is for a rollback or its plan',
    given.properties !== undefined && rollsBack && 'properties: a rollback takes them from the revision',
    given.reason && action !== 'suspend' && 'reason: is for the action suspend',
    given.for && action !== 'suspend' && 'for: is for the action suspend',
  ].flatMap((problem) => (problem ? `detail.${problem}` : []));
}

function commandOf(given: Given): Command {
  const { action, type, connection, properties, ids, options, to, retain = false, keepOptions = false } = given;
  const plan = given.plan ?? undefined;
  const remarks = { message: given.message, ignoreSuspension: given.ignoreSuspension };
  if (action === 'refresh') return { kind: action, action };
  if (action === 'resume') return { kind: action, action };
  if (action === 'suspend') return { kind: action, action, reason: given.reason ?? given.message, for: given.for };
  if (action === 'import')
    return {
      kind: action,
      action,
      body: { type, connection, ids, namespace: given.namespace, properties, options },
      ...remarks,
    };
  if (action === 'rollback' || (action === 'plan' && to))
    return { kind: 'rollback', action, body: { options }, to, ...remarks };
  if (action === 'apply' || (action === 'plan' && !given.delete)) {
    return { kind: 'declare', action, body: { type, connection, properties, options }, keepOptions, plan, ...remarks };
  }
  const read = forRemoval(readInput(optionsSchema.optional(), options, 'detail.options'));
  const consent = { ...read, allowDataLoss: given.allowDataLoss ?? read.allowDataLoss };
  return { kind: 'remove', action, retain, options: consent, deleteAdopted: given.deleteAdopted, plan, ...remarks };
}
