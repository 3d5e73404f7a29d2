import * as z from 'zod';
import { text } from '../../../model/command.ts';
import { despiteProblems } from '../../../model/input/problems.ts';
import { isPrintable, unprintable } from '../../../model/names.ts';
import { waitProperty } from '../../terraform-attributes.ts';
import { regionPattern, splitId, uuidPattern, zonePattern } from '../ids.ts';
import { isMark } from './spec.ts';

const matching = (pattern: string, form: string) => text.regex(new RegExp(`^(?:${pattern})$`), `must be ${form}`);
const zonalId = `(?:${zonePattern}/)?${uuidPattern}`;
// Not `z.int`, whose problem would stop the checks across fields.
const count = z
  .number()
  .multipleOf(1, 'must be a whole number')
  .min(0)
  .max(2 ** 32 - 1);
const map = z.record(text.min(1), text);

const name = text.min(1).max(100).refine(isPrintable, unprintable);

const tag = text.min(1).refine((value) => !isMark(value), "cannot start with davit/mark= or davit-mark=, Davit's own");

const taints = z.array(
  z.strictObject({
    key: text.min(1),
    value: text.optional(),
    effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']),
  }),
);

const fields = z.strictObject({
  clusterId: matching(`(?:${regionPattern}/)?${uuidPattern}`, 'a UUID, or REGION/UUID').describe(
    'A UUID, or REGION/UUID. Forces replacement.',
  ),
  name: name
    .optional()
    .describe(
      'If left out, a replacement can create the new pool before deleting the old one. Forces replacement. Default: generated.',
    ),
  nodeType: matching('[A-Za-z\\d][\\w.-]{0,63}', 'a node type such as DEV1-M').describe(
    'Such as DEV1-M; case and "-" or "_" do not matter. Forces replacement.',
  ),
  size: count.describe(
    'The number of nodes, from minSize to maxSize, and 0 is allowed. With autoscaling, it is only the first size and is never drift: a replacement starts at the live size.',
  ),
  minSize: count.optional().describe('The fewest nodes. Default: 1, or 0 when size is 0.'),
  maxSize: count.optional().describe('The most nodes. Default: size.'),
  autoscaling: z
    .boolean()
    .optional()
    .describe(
      'Whether Scaleway resizes the pool. Turning this off resets the pool to the declared size. Default: false.',
    ),
  autohealing: z.boolean().optional().describe('Whether Scaleway repairs failing nodes. Default: false.'),
  tags: z.array(tag).optional().describe('Davit adds a tag davit/mark=..., and leaves it out of plans.'),
  containerRuntime: z
    .enum(['containerd', 'docker', 'crio'])
    .optional()
    .describe("The cluster's version must offer it. Forces replacement. Default: containerd."),
  placementGroupId: matching(`${zonalId}|`, 'a UUID, ZONE/UUID, or "" for none')
    .optional()
    .describe('A UUID, or ZONE/UUID; "" leaves the group. Forces replacement.'),
  region: matching(regionPattern, 'a region such as fr-par')
    .optional()
    .describe("Default: that of clusterId, then the connection's."),
  zone: matching(zonePattern, 'a zone such as fr-par-1')
    .optional()
    .describe(
      "Forces replacement. Default: the zone in the ID of a placement or security group, else the connection's zone, else the region's first zone.",
    ),
  rootVolumeType: z
    .enum(['default_volume_type', 'l_ssd', 'b_ssd', 'sbs_5k', 'sbs_15k'])
    .optional()
    .describe("Forces replacement. Default: Scaleway's."),
  rootVolumeSizeInGb: z
    .number()
    .min(20)
    .max(1e6)
    .optional()
    .describe("At least 20. Forces replacement. Default: Scaleway's."),
  publicIpDisabled: z
    .boolean()
    .optional()
    .describe('Gives the nodes no public IP address. This needs a Public Gateway. Forces replacement. Default: false.'),
  kubeletArgs: map.optional().describe("For every node's kubelet."),
  upgradePolicy: z
    .strictObject({
      maxUnavailable: count.optional().describe('Nodes that may be down during an upgrade. Default: 1.'),
      maxSurge: count.optional().describe('Nodes that may be added during an upgrade. Default: 0.'),
    })
    .optional()
    .describe('Without it, the live policy is left alone.'),
  securityGroupId: matching(zonalId, 'a UUID, or ZONE/UUID')
    .optional()
    .describe('A UUID, or ZONE/UUID. Without it, Scaleway chooses, and the live group is left alone.'),
  labels: map.optional().describe('For every node.'),
  taints: taints.optional().meta({ aliases: ['taint'], description: 'For every node, in any order.' }),
  startupTaints: taints.optional().meta({ aliases: ['startupTaint'], description: 'For a node as it starts.' }),
  version: matching('\\d+\\.\\d+(?:\\.\\d+)?', 'a version such as "1.34" or "1.34.2", in quotes')
    .optional()
    .describe(
      "Set it to the cluster's version to upgrade a pool that lags. Without it, or if the pool is newer, the live version is left alone.",
    ),
  ...waitProperty,
  waitForPoolReady: z.boolean().optional().describe('The same as wait.'),
});

export type PoolProperties = z.infer<typeof fields>;

type Contradiction = [key: keyof PoolProperties, message: string];

// These checks run even if a field is invalid, so that all problems are reported together. Each therefore validates its
// own inputs first.

function* sizeProblems(given: PoolProperties): Generator<Contradiction> {
  const [size, min, max] = [given.size, given.minSize, given.maxSize].map((value) => count.safeParse(value).data);
  if (min !== undefined && max !== undefined && min > max) yield ['minSize', `is ${min}, more than maxSize (${max})`];
  if (size === undefined) return;
  if (min !== undefined && size < min) yield ['size', `is ${size}, less than minSize (${min})`];
  if (max !== undefined && size > max) yield ['size', `is ${size}, more than maxSize (${max})`];
}

function* placeProblems(given: PoolProperties): Generator<Contradiction> {
  const valid = (key: 'clusterId' | 'region' | 'zone' | 'placementGroupId' | 'securityGroupId') =>
    fields.shape[key].safeParse(given[key]).data;
  const [region, clusterRegion] = [valid('region'), splitId(valid('clusterId') ?? '').prefix];
  if (region && clusterRegion && region !== clusterRegion) {
    yield ['region', `is ${region}, but clusterId is in ${clusterRegion}`];
  }
  let zone = valid('zone');
  for (const key of ['placementGroupId', 'securityGroupId'] as const) {
    const { prefix } = splitId(valid(key) ?? '');
    zone ??= prefix;
    if (prefix && prefix !== zone) yield [key, `is in ${prefix}, but the pool is in ${zone}`];
  }
}

function* waitProblems({ wait, waitForPoolReady }: PoolProperties): Generator<Contradiction> {
  if (typeof wait === 'boolean' && waitForPoolReady === !wait) yield ['waitForPoolReady', 'contradicts wait; keep one'];
}

export const poolSchema = fields.superRefine((given, context) => {
  for (const [key, message] of [...sizeProblems(given), ...placeProblems(given), ...waitProblems(given)]) {
    context.addIssue({ code: 'custom', path: [key], message });
  }
}, despiteProblems);
