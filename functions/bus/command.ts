import * as z from 'zod';
import type { Command } from '../../shared/model/command.ts';
import { problemsError } from '../../shared/model/errors.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import { namePattern, nameRule } from '../../shared/model/names.ts';
import { actions } from '../../shared/model/operation.ts';
import { forRemoval, optionsSchema } from '../../shared/model/options.ts';

const heading = {
  action: z.enum(actions),
  name: z
    .string()
    .regex(namePattern, `must be ${nameRule}`)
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
  type: z.unknown().optional(),
  connection: z.unknown().optional(),
  properties: z.unknown().optional(),
  ids: z.unknown().optional(),
  options: z.unknown().optional(),
});

export function readCommand(detail: unknown): { command: Command; sequence?: string; force?: boolean } {
  const given = readInput(commandSchema, detail, 'detail');
  const { action, type, connection, properties, ids, options, force, retain = false, keepOptions = false } = given;
  const removes = action === 'delete' || (action === 'plan' && given.delete === true);

  // These keys are refused on other actions: an apply that ignored `retain` or `delete` would not do what the sender
  // meant.
  const misplaced = [
    given.delete && !removes && 'delete: is for the action plan',
    retain && !removes && 'retain: is for a deletion',
    given.allowDataLoss && !removes && 'allowDataLoss: belongs under options',
    ids !== undefined && action !== 'import' && 'ids: is for the action import',
  ].flatMap((problem) => (problem ? `detail.${problem}` : []));
  if (misplaced.length > 0) throw problemsError(misplaced);

  function commandOf(): Command {
    if (action === 'refresh') return { kind: 'refresh', action };
    if (action === 'import') return { kind: 'import', action, body: { type, connection, ids, properties, options } };
    if (action === 'apply' || (action === 'plan' && !removes)) {
      return { kind: 'declare', action, body: { type, connection, properties, options }, keepOptions };
    }
    const read = forRemoval(readInput(optionsSchema.optional(), options, 'detail.options'));
    return {
      kind: 'remove',
      action,
      retain,
      options: { ...read, allowDataLoss: given.allowDataLoss ?? read.allowDataLoss },
    };
  }
  return { command: commandOf(), sequence: given.sequence?.toString(), force };
}
