import * as z from 'zod';
import { isTimeout, timeoutRule } from './limits.ts';
import { waitRuleSchema } from './wait-for.ts';

export const durationSchema = z.string().refine(isTimeout, `must be ${timeoutRule}`);

const ignoreRuleSchema = z.strictObject({
  kind: z.string().max(253).optional().describe('Only objects of this kind.'),
  name: z.string().max(253).optional().describe('Only objects with this name.'),
  namespace: z.string().max(253).optional().describe('Only objects in this namespace.'),
  path: z
    .string()
    .max(512)
    .startsWith('/', 'must be a JSON pointer such as /spec/replicas')
    .describe('A JSON pointer, such as /spec/replicas.'),
});

export const optionsSchema = z.strictObject({
  wait: z.boolean().optional().describe('Succeed only when every object is ready. Default: true.'),
  waitFor: z
    .array(waitRuleSchema)
    .max(100)
    .optional()
    .describe("When a Kubernetes object is ready or has failed, in place of Davit's own rules."),
  timeouts: z
    .strictObject({
      create: durationSchema.optional().describe('Holds until an apply has succeeded.'),
      update: durationSchema.optional().describe('For every later apply.'),
      delete: durationSchema.optional().describe('For a delete.'),
    })
    .optional()
    .describe("Each from 1s to 3h, such as 90s or 5m. Default: the type's."),
  adopt: z.boolean().optional().describe('Take over objects that exist already. Never stored. Default: false.'),
  replace: z
    .enum(['auto', 'never'])
    .optional()
    .describe('With never, fail rather than delete and recreate. Default: auto.'),
  forceReplace: z
    .array(z.string().min(1).max(1024))
    .max(100)
    .optional()
    .describe('Provider IDs of objects to replace even if they could be updated. The guards hold. Never stored.'),
  pruneFirst: z
    .boolean()
    .optional()
    .describe('Delete what is no longer declared before creating anything. Never stored. Default: false.'),
  retarget: z
    .boolean()
    .optional()
    .describe('Move the resource to the other target that its connection now reaches. Never stored. Default: false.'),
  allowDataLoss: z
    .union([z.boolean(), z.array(z.string().max(1024)).max(100)])
    .optional()
    .describe('Consent to losing data: true, or up to 100 provider IDs. Never stored. Default: false.'),
  onFailure: z
    .enum(['keep', 'rollback'])
    .optional()
    .describe('With rollback, a failed apply restores the last good revision. Default: keep.'),
  ignore: z
    .array(ignoreRuleSchema)
    .max(100)
    .optional()
    .describe('Fields that are set at creation, then left to others.'),
  drift: z
    .enum(['report', 'off', 'correct'])
    .optional()
    .describe('What the scheduled check does about drift. Default: report.'),
  deletionPolicy: z
    .enum(['delete', 'retain'])
    .optional()
    .describe(
      'What happens to objects that lose their last claim. Unset, only those adopted from outside are retained.',
    ),
  protect: z.boolean().optional().describe('Refuse delete, prune and replace. Default: false.'),
});

export type Options = z.infer<typeof optionsSchema>;
export type IgnoreRule = z.infer<typeof ignoreRuleSchema>;

/** The options that hold for one operation only. */
export const neverStored = {
  adopt: true,
  allowDataLoss: true,
  forceReplace: true,
  pruneFirst: true,
  retarget: true,
} as const;

export type StoredOptions = Omit<Options, keyof typeof neverStored>;

export function storable(options: Options): StoredOptions {
  return Object.fromEntries(Object.entries(options).filter(([name]) => !(name in neverStored)));
}

/** The options that outlive an apply of bare manifests. */
export function lasting({ protect, ignore, drift, deletionPolicy, waitFor }: StoredOptions): StoredOptions {
  return { protect, ignore, drift, deletionPolicy, waitFor };
}

/** Of the options that come with a deletion, those that count: its consent, its timeout, and what keeps objects. */
export function forRemoval({ allowDataLoss, timeouts, protect, deletionPolicy }: Options = {}): Options {
  return {
    allowDataLoss,
    timeouts,
    ...(protect && { protect }),
    ...(deletionPolicy === 'retain' && { deletionPolicy }),
  };
}
