import { createHash } from 'node:crypto';
import { DavitError } from '../../../model/errors.ts';
import type { Desired, ObjectReference } from '../../../model/remote-object.ts';
import type { Expansion } from '../../../model/resource-type.ts';
import type { Pool } from '../api/answers.ts';
import { formatId, formatKey, parseId, parseKey, type Regional, regionOfZone, splitId } from '../ids.ts';
import type { Account } from '../provider.ts';
import { compared } from './differences.ts';
import { findPool } from './read.ts';
import type { PoolProperties } from './schema.ts';
import { declaredSpec, keyOf, liveSpec, markOf, type Spec } from './spec.ts';

/** Picks the existing pool that can become the declaration, or else the key of the one to make. */
export async function expand(account: Account, given: PoolProperties, expansion: Expansion): Promise<Desired<Spec>[]> {
  const { existing, ignore } = expansion;
  if (ignore.length > 0) account.warn('The option ignore is for Kubernetes fields, and does nothing to a pool.');
  const cluster = clusterFor(account, given, existing);
  const named = (name: string) => declaredSpec(given, { cluster, name });
  const held = await heldPools(account, existing);
  const lives = held.map(liveSpec);
  const isForced = (pool: Pool) => expansion.forceReplace?.includes(formatId(pool));
  const keepable = held.filter((pool) => !isForced(pool)).map(liveSpec);
  const kept = keepable.find((live) => fits(named(given.name ?? live.name), live));
  if (kept) return [desired(named(kept.name))];

  const wanted = named(given.name ?? generatedName(cluster, lives, expansion));
  // A pool that already has the name, whether ours or one to adopt, must be updated or replaced, because names are
  // unique in a cluster.
  const namesake = await findPool(account, { id: keyOf(wanted) });
  if (namesake && namesake.status !== 'deleting') {
    const live = liveSpec(namesake);
    return [desired(fits(wanted, live) && !isForced(namesake) ? wanted : inheriting(wanted, live))];
  }
  const [old] = lives;
  if (!old) return [desired(wanted)];
  const successor = inheriting(wanted, old);
  if (keyOf(old) === keyOf(wanted)) return [desired(successor)];

  const { fields } = compared(successor, old);
  const { forcedBy } = compared({ ...wanted, name: given.name ?? old.name }, old);
  return [{ ...desired(successor), supersedes: { id: keyOf(old), fields, forcedBy } }];
}

const fits = (wanted: Spec, live: Spec) => compared(wanted, live).forcedBy.length === 0;

function desired(body: Spec): Desired<Spec> {
  return {
    id: keyOf(body),
    stage: 0,
    body,
    readyOnceWritten: false,
    builtIn: false,
    selfDeleting: false,
    awaited: true,
  };
}

function clusterFor(account: Account, given: PoolProperties, existing: ObjectReference[]): Regional {
  const { prefix, id } = splitId(given.clusterId);
  // An existing pool's region takes precedence over the connection's default, which may have changed since.
  const existingRegion = existing
    .map((reference) => parseId(reference.id))
    .find((cluster) => cluster.id === id)?.region;
  const region =
    given.region ?? prefix ?? existingRegion ?? account.region ?? (account.zone && regionOfZone(account.zone));
  if (region) return { region, id };
  const advice = 'Set it, or write clusterId as REGION/UUID.';
  throw new DavitError('InvalidRequest', `properties.region: is required, as the connection has none. ${advice}`);
}

/** The resource's pools that exist and are not being deleted. */
async function heldPools(account: Account, existing: ObjectReference[]): Promise<Pool[]> {
  const pools = await Promise.all(
    existing.map(async (reference) => {
      if (reference.uid !== undefined) return account.api.pool(parseId(reference.uid));
      const pool = reference.mark === undefined ? undefined : await findPool(account, reference);
      return pool && markOf(pool) === reference.mark ? pool : undefined;
    }),
  );
  return pools.flatMap((pool) => (pool && pool.status !== 'deleting' ? pool : []));
}

/**
 * Generates a pool's name. A stored key without a pool is used again: its pool has vanished, or an interrupted
 * operation was about to create it.
 */
function generatedName(cluster: Regional, lives: Spec[], { existing, seed }: Expansion): string {
  const taken = new Set(lives.map(keyOf));
  const vacant = existing.find(({ id }) => !taken.has(id) && id.startsWith(`${formatId(cluster)}/`));
  if (vacant) return parseKey(vacant.id).name;
  for (let attempt = 0; ; attempt++) {
    const name = `pool-${createHash('sha256').update(`${seed}#${attempt}`).digest('hex').slice(0, 10)}`;
    if (!taken.has(formatKey({ cluster, name }))) return name;
  }
}

/**
 * In a replacement, omitted properties keep the old pool's values where those still fit. The zone is kept within a
 * region, the placement group within a zone, and the security group within a zone and cluster. An autoscaled pool
 * starts at the size that the load needs now.
 */
function inheriting(wanted: Spec, old: Spec): Spec {
  const sameRegion = parseId(wanted.clusterId).region === parseId(old.clusterId).region;
  const zone = wanted.zone ?? (sameRegion ? old.zone : undefined);
  const inSameZone = zone === old.zone ? old : undefined;
  // A local disk comes with the node type, and another type may have none.
  const volume = old.rootVolumeType === 'l_ssd' && wanted.nodeType !== old.nodeType ? undefined : old;
  return {
    ...wanted,
    size:
      wanted.autoscaling && old.autoscaling
        ? Math.min(Math.max(old.size, wanted.minSize), wanted.maxSize)
        : wanted.size,
    zone,
    containerRuntime: wanted.containerRuntime ?? old.containerRuntime,
    rootVolumeType: wanted.rootVolumeType ?? volume?.rootVolumeType,
    rootVolumeSizeInGb: wanted.rootVolumeSizeInGb ?? volume?.rootVolumeSizeInGb,
    publicIpDisabled: wanted.publicIpDisabled ?? old.publicIpDisabled,
    upgradePolicy: wanted.upgradePolicy ?? old.upgradePolicy,
    placementGroupId: wanted.placementGroupId ?? inSameZone?.placementGroupId,
    securityGroupId:
      wanted.securityGroupId ?? (wanted.clusterId === old.clusterId ? inSameZone?.securityGroupId : undefined),
  };
}
