import * as z from 'zod';
import { isSameJson, type Json } from './json.ts';
import { isTimeout, timeoutRule } from './limits.ts';
import { objectSelector } from './object-selector.ts';
import type { FieldChange } from './operation.ts';
import { sensitiveRuleSchema } from './sensitive-fields/rule-schema.ts';
import { waitRuleSchema } from './wait-for.ts';

export const durationSchema = z.string().refine(isTimeout, `must be ${timeoutRule}`);

const ignoreRuleSchema = z.strictObject({
  ...objectSelector,
  kind: z.string().max(253).optional().describe('Only objects of this kind.'),
  path: z
    .string()
    .max(512)
    .startsWith('/', 'must be a JSON pointer such as /spec/replicas')
    .describe('A JSON pointer, such as /spec/replicas.'),
});

export const defaultKeepRevisions = 20;

const drainModes = ['auto', 'required', 'off'] as const;
export type DrainMode = (typeof drainModes)[number];

export const optionsSchema = z.strictObject({
  wait: z.boolean().optional().describe('Succeed only when every object is ready. Default: true.'),
  waitFor: z
    .array(waitRuleSchema)
    .max(100)
    .optional()
    .describe('Your own rules for when a Kubernetes object is ready or has failed. They replace the built-in rules.'),
  timeouts: z
    .strictObject({
      create: durationSchema.optional().describe('The timeout of each apply until the first one succeeds.'),
      update: durationSchema.optional().describe('The timeout of every later apply.'),
      delete: durationSchema.optional().describe('The timeout of a delete.'),
    })
    .optional()
    .describe('How long an operation may take, such as 90s or 5m, from 1s to 3h. Default: set by the type.'),
  adopt: z
    .boolean()
    .optional()
    .describe('Take over objects that exist already. For this operation only. Default: false.'),
  replace: z
    .enum(['auto', 'never'])
    .optional()
    .describe(
      'Whether an object that cannot be updated is deleted and recreated. With never, the apply fails instead. Default: auto.',
    ),
  forceReplace: z
    .array(z.string().min(1).max(1024))
    .max(100)
    .optional()
    .describe(
      'The provider IDs of objects to replace even if they could be updated. The checks for protect and data loss still apply. For this operation only.',
    ),
  pruneFirst: z
    .boolean()
    .optional()
    .describe(
      'Delete the objects that are no longer declared before creating any. For this operation only. Default: false.',
    ),
  rerender: z
    .boolean()
    .optional()
    .describe(
      'Fetch and render a chart again even though nothing has changed. For this operation only. Default: false.',
    ),
  skipHooks: z.boolean().optional().describe("Run none of a chart's hooks. For this operation only. Default: false."),
  retarget: z
    .boolean()
    .optional()
    .describe(
      'If the connection now reaches a different cluster or server, move the resource there. For this operation only. Default: false.',
    ),
  allowDataLoss: z
    .union([z.boolean(), z.array(z.string().max(1024)).max(100)])
    .optional()
    .describe(
      'Allow deleting objects that hold data: true for all of them, or a list of up to 100 provider IDs. For this operation only. Default: false.',
    ),
  onFailure: z
    .enum(['keep', 'rollback'])
    .optional()
    .describe('What a failed apply does: keep its changes, or roll back to the last good revision. Default: keep.'),
  ignore: z
    .array(ignoreRuleSchema)
    .max(100)
    .optional()
    .describe('Fields that Davit sets when it creates an object, and afterwards neither updates nor reports as drift.'),
  sensitive: z
    .array(sensitiveRuleSchema)
    .max(100)
    .optional()
    .describe(
      "Fields of a manifest's or a chart's objects that are masked like a Secret's, and take secret references.",
    ),
  drift: z
    .enum(['report', 'off', 'correct'])
    .optional()
    .describe('Whether the scheduled check reports drift, corrects it, or skips this resource (off). Default: report.'),
  deletionPolicy: z
    .enum(['delete', 'retain'])
    .optional()
    .describe(
      'Whether an object is deleted or left running once no resource declares it. If unset, objects adopted from outside Davit are left running, and the rest are deleted.',
    ),
  protect: z
    .boolean()
    .optional()
    .describe("Refuse to delete, prune or replace the resource's objects. Default: false."),
  drain: z
    .enum(drainModes)
    .optional()
    .describe(
      "Whether a pool's Nodes are drained before they are removed. Where that cannot be done, auto warns and goes on, and required fails. Default: auto.",
    ),
  drainConnection: z
    .string()
    .max(128)
    .optional()
    .describe(
      "The kubernetes connection that reaches a pool's cluster. Default, and with an empty name: the kubeconfig that Scaleway gives.",
    ),
  keepRevisions: z
    .int()
    .min(1)
    .max(500)
    .optional()
    .describe(`How many revisions to keep. The last good one is always kept too. Default: ${defaultKeepRevisions}.`),
  only: z
    .array(z.string().min(1).max(128))
    .min(1)
    .max(100)
    .optional()
    .describe(
      'For a group: write only to these connections and member keys, and remove no member. For this operation only.',
    ),
  ignoreSuspension: z
    .boolean()
    .optional()
    .describe('Write even though the resource is suspended. For this operation only. Default: false.'),
});

export type Options = z.infer<typeof optionsSchema>;
export type IgnoreRule = z.infer<typeof ignoreRuleSchema>;

/** The options that hold for one operation only. */
export const neverStored = {
  adopt: true,
  allowDataLoss: true,
  forceReplace: true,
  ignoreSuspension: true,
  only: true,
  pruneFirst: true,
  rerender: true,
  retarget: true,
  skipHooks: true,
} as const;

export type StoredOptions = Omit<Options, keyof typeof neverStored>;

export function storable(options: Options): StoredOptions {
  return Object.fromEntries(Object.entries(options).filter(([name]) => !(name in neverStored)));
}

/** The stored options that are kept when bare manifests are applied. */
export function lasting(options: StoredOptions): StoredOptions {
  const { protect, ignore, drift, deletionPolicy, waitFor, sensitive, keepRevisions, drain, drainConnection } = options;
  return { protect, ignore, drift, deletionPolicy, waitFor, sensitive, keepRevisions, drain, drainConnection };
}

const lastingDefaults: StoredOptions = {
  protect: false,
  ignore: [],
  drift: 'report',
  waitFor: [],
  sensitive: [],
  keepRevisions: defaultKeepRevisions,
  drain: 'auto',
  drainConnection: '',
};

/** The lasting options that differ in effect. To spell out a default is no change. */
export function changesToLasting(from: StoredOptions, to: StoredOptions): FieldChange[] {
  return (Object.keys(lasting({})) as (keyof StoredOptions)[])
    .filter((name) => !isSameJson(from[name] ?? lastingDefaults[name], to[name] ?? lastingDefaults[name]))
    .map((name) => ({ path: `/${name}`, before: from[name] as Json, after: to[name] as Json }));
}

/** The options that matter to a deletion: those for one operation, the timeout, the drain's, and the two that keep objects. */
export function forRemoval(options: Options = {}): Options {
  const { allowDataLoss, ignoreSuspension, skipHooks, timeouts, drain, drainConnection, protect, deletionPolicy } =
    options;
  return {
    allowDataLoss,
    ignoreSuspension,
    skipHooks,
    timeouts,
    drain,
    drainConnection,
    ...(protect && { protect }),
    ...(deletionPolicy === 'retain' && { deletionPolicy }),
  };
}
