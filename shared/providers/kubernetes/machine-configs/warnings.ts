// What Rancher does about a machine config, which no dry run shows.
import pMap from 'p-map';
import { isWithin } from '../../../model/json.ts';
import type { Diff } from '../../../model/remote-object.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { formatId, type Identity, identityOf, idOf, kindOf } from '../object-id.ts';
import { optional } from '../readiness/look-up.ts';
import { objectsAt, textAt } from '../readiness/rules/status.ts';
import { isMachineConfig } from './kind.ts';

/** The first cluster that uses a config becomes its owner. */
const ownerOf = (live: LiveObject | undefined) => live?.metadata.ownerReferences?.[0]?.name;

function configsUsedBy(object: KubeObject): string[] {
  if (kindOf(object) !== 'provisioning.cattle.io/Cluster') return [];
  return objectsAt(object, 'spec', 'rkeConfig', 'machinePools').map((pool) =>
    [
      textAt(pool, 'machineConfigRef', 'kind'),
      object.metadata.namespace,
      textAt(pool, 'machineConfigRef', 'name'),
    ].join(),
  );
}

/** Warns of each declared config that has no owner, unless a cluster among the same objects is about to use it. */
export async function warnOfUnused(cluster: Cluster, objects: KubeObject[]): Promise<void> {
  const configs = objects.map(identityOf).filter(isMachineConfig);
  const used = new Set(configs.length > 0 ? objects.flatMap(configsUsedBy) : []);
  async function check(config: Identity): Promise<void> {
    if (used.has([config.kind, config.namespace, config.name].join())) return;
    if (ownerOf(await optional(cluster.get(config, 'metadata')))) return;
    cluster.warn(
      `${formatId(config)}: no cluster uses it yet. Each night Rancher deletes the unused machine configs that are over an hour old, so name it in a cluster's machine pool.`,
    );
  }
  await pMap(configs, check, { concurrency: 16 });
}

/** Rancher rolls a pool when a driver's field changes. Labels and annotations do not count. */
export function warnOfRollout(cluster: Cluster, live: LiveObject, { fields }: Diff): void {
  const owner = isMachineConfig(identityOf(live)) && ownerOf(live);
  if (!owner || fields.every(({ path }) => isWithin(path, '/metadata'))) return;
  cluster.warn(
    `${idOf(live)}: this update makes Rancher replace every machine of the pools that use it, in the cluster ${owner}. Their nodes are drained only if the pool sets drainBeforeDelete.`,
  );
}

export async function warnIfInUse(cluster: Cluster, identity: Identity): Promise<void> {
  const owner = isMachineConfig(identity) && ownerOf(await optional(cluster.get(identity, 'metadata')));
  if (!owner) return;
  cluster.warn(
    `${formatId(identity)} belongs to the cluster ${owner}. Once it is deleted, Rancher cannot reconcile that cluster while a pool still names it.`,
  );
}
