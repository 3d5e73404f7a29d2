import * as z from 'zod';
import type { Json } from '../json.ts';
import { limits, parseDuration } from '../limits.ts';
import { namePattern, nameRule } from '../names.ts';
import { optionsSchema } from '../options.ts';

export const groupTypeName = 'davit_group';

const connection = z.string().regex(namePattern, `must be ${nameRule}`);

/** Keys, variables and outputs are joined by dots in a placeholder, so none may hold one. */
const word = z.string().regex(/^[\w-]{1,63}$/, 'must be 1 to 63 letters, digits, "_" or "-"');

const key = word.refine((text) => text !== 'var' && text !== 'connection', 'cannot be "var" or "connection"');

const scalar = z.union([z.string(), z.number(), z.boolean()]);

const readByCommand = (what: string) =>
  z
    .unknown()
    .refine((value) => value === undefined, 'is read only by the davit command. Give type and properties instead')
    .optional()
    .describe(`In a file that the command reads, in place of type and properties: ${what}.`);

const outputSchema = z.strictObject({
  id: z.string().max(1024).optional().describe("The object's provider ID. Optional if the member has one object."),
  path: z
    .string()
    .max(512)
    .startsWith('/', 'must be a JSON pointer such as /spec/clusterIP')
    .describe('A JSON pointer into the live object.'),
});

const memberSchema = z.strictObject({
  type: z.string().max(128).describe('Any type but a group.'),
  connection: connection
    .optional()
    .describe('Make the member once, on this connection. Default: on each of the rollout.'),
  properties: z.custom<Json>().optional().describe("The type's properties. Strings may hold placeholders."),
  propertiesOn: z
    .record(connection, z.custom<Json>())
    .optional()
    .describe('In place of properties, by connection. The command fills this in for a path with a placeholder.'),
  files: readByCommand('files or folders of manifests'),
  kustomize: readByCommand('the folder of a kustomization'),
  options: optionsSchema.optional().describe("The member's options, which override the group's."),
  dependsOn: z.array(word).optional().describe('The keys of the members that are applied before this one.'),
  outputs: z
    .record(word, outputSchema)
    .refine((outputs) => Object.keys(outputs).length <= 100, 'can have 100 entries at most')
    .optional()
    .describe('Values that other members use as {{davit:KEY.NAME}}.'),
});

export const defaultParallel = 10;

export const groupSchema = z.strictObject({
  rollout: z
    .array(z.array(connection).min(1))
    .min(1)
    .max(limits.rolloutWaves)
    .optional()
    .describe("Connections, in waves. Default: the group's own connection."),
  soak: z
    .string()
    .refine(
      (text) => text === '0' || (parseDuration(text) ?? Number.NaN) <= 12 * 3600,
      'must be a duration such as 10m, up to 12h',
    )
    .or(z.literal(0))
    .optional()
    .describe('How long a wave must stay healthy before the next starts. Default: 0.'),
  parallel: z.int().min(1).max(50).optional().describe(`How many members run at once. Default: ${defaultParallel}.`),
  variables: z
    .record(connection, z.record(word, z.union([scalar, z.array(scalar)])))
    .optional()
    .describe('Values by connection, which members use as {{davit:var.NAME}}.'),
  resources: z
    .record(key, memberSchema)
    .refine((members) => Object.keys(members).length > 0, 'must have a member. To remove all, delete the group')
    .describe('The members, by key.'),
});

export type GroupProperties = z.infer<typeof groupSchema>;
export type MemberDeclaration = z.infer<typeof memberSchema>;

export const soakSeconds = ({ soak }: GroupProperties): number => parseDuration(String(soak)) ?? 0;
