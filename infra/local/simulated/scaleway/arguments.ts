import * as z from 'zod';
import { invalid } from './refusal.ts';

const count = z.int().min(0).max(500);
const map = z.record(z.string(), z.string());
const taints = z
  .array(
    z.object({
      key: z.string().min(1),
      value: z.string().default(''),
      effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']),
    }),
  )
  // The real service answers in an order of its own.
  .transform((given) => given.toReversed());

const sizes = {
  DEV1: ['S', 'M', 'L', 'XL'],
  GP1: ['XS', 'S', 'M', 'L', 'XL'],
  PRO2: ['XXS', 'XS', 'S', 'M', 'L'],
  PLAY2: ['PICO', 'NANO', 'MICRO'],
  ENT1: ['XXS', 'XS', 'S', 'M', 'L', 'XL', '2XL'],
  POP2: ['2C-8G', '4C-16G', '8C-32G', '16C-64G', '32C-128G', '64C-256G'],
  BASIC2: ['A2C-4G', 'A2C-8G', 'A4C-8G', 'A4C-16G', 'A8C-16G', 'A8C-32G'],
  COPARM1: ['2C-8G', '4C-16G', '8C-32G'],
  L4: ['1-24G'],
  L40S: ['1-48G'],
  H100: ['1-80G'],
  RENDER: ['S'],
};

/** Some of Scaleway's server types, as the Instance API spells them. */
export const serverTypes = Object.entries(sizes).flatMap(([family, names]) => names.map((name) => `${family}-${name}`));

const nodeType = z
  .string()
  .transform((given) => given.toLowerCase().replaceAll('-', '_'))
  .refine(
    (type) =>
      [...serverTypes, 'EXTERNAL'].includes(type.toUpperCase().replaceAll('_', '-')) &&
      !['dev1_s', 'play2_pico'].includes(type),
    'commercial type is not available',
  );

export const creation = z.object({
  name: z.string().min(1).max(100),
  node_type: nodeType,
  size: count,
  min_size: count.optional(),
  max_size: count.optional(),
  autoscaling: z.boolean().default(false),
  autohealing: z.boolean().default(false),
  tags: z.array(z.string()).default([]),
  container_runtime: z
    .enum(['unknown_runtime', 'containerd'], 'container runtime is not available for this version')
    .optional()
    .transform(() => 'containerd'),
  placement_group_id: z.guid().nullable().default(null),
  zone: z.string().regex(/^(?:(?:fr-par|nl-ams|pl-waw)-[123]|it-mil-1)$/, 'unknown zone'),
  kubelet_args: map.default({}),
  upgrade_policy: z.object({ max_unavailable: count.default(1), max_surge: count.default(0) }).prefault({}),
  root_volume_type: z
    .enum(['default_volume_type', 'l_ssd', 'sbs_5k', 'sbs_15k'])
    .default('default_volume_type')
    .transform((type) => (type === 'default_volume_type' ? 'sbs_5k' : type)),
  root_volume_size: z.int().min(20e9).default(20e9),
  public_ip_disabled: z.boolean().default(false),
  security_group_id: z.guid().default('5ec00000-0000-4000-8000-000000000001'),
  labels: map.default({}),
  taints: taints.default([]),
  startup_taints: taints.default([]),
});

export type PoolFields = z.infer<typeof creation> & { min_size: number; max_size: number };

export const patch = z
  .object({
    size: count,
    min_size: count,
    max_size: count,
    autoscaling: z.boolean(),
    autohealing: z.boolean(),
    tags: z.array(z.string()),
    kubelet_args: map,
    upgrade_policy: z.object({ max_unavailable: count, max_surge: count }).partial(),
    security_group_id: z.guid(),
  })
  .partial();

export const upgrade = z.object({ version: z.string() });

export const setters = {
  'set-labels': z.object({ labels: map.default({}) }),
  'set-taints': z.object({ taints: taints.default([]) }),
  'set-startup-taints': z.object({ startup_taints: taints.default([]) }),
};

export const listing = z.object({
  page: z.coerce.number().int().min(1).default(1),
  page_size: z.coerce.number().int().min(1).max(100).default(20),
  name: z.string().default(''),
  status: z.string().default('unknown'),
  pool_id: z.string().optional(),
});

/** A member that is `null` counts as not sent. */
export function readArguments<Value>(schema: z.ZodType<Value>, given: unknown): Value {
  const sent = JSON.parse(JSON.stringify(given ?? null), (_key, value) => value ?? undefined);
  const result = schema.safeParse(sent);
  if (result.success) return result.data;
  throw invalid(...result.error.issues.map(({ path, message }): [string, string] => [path.join('.'), message]));
}
