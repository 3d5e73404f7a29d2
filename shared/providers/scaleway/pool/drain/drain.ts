import pMap from 'p-map';
import type { Drain, DrainRun } from '../../../../model/drain.ts';
import { DavitError, isTransient } from '../../../../model/errors.ts';
import type { NotYet } from '../../../../model/remote-object.ts';
import { checkRights, emptyNodes, newestPodOn } from '../../../kubernetes/draining/empty-nodes.ts';
import { listNodes, setCordoned, takesPods } from '../../../kubernetes/draining/nodes.ts';
import { concurrency } from '../../../kubernetes/draining/pods.ts';
import type { Pool, PoolNode } from '../../api/answers.ts';
import { parseId } from '../../ids.ts';
import type { Account } from '../../provider.ts';
import { findPool } from '../read.ts';
import type { Spec } from '../spec.ts';
import { waitIfTransient } from '../writes.ts';
import {
  connect,
  isNodeOf,
  noOtherNode,
  type Removal,
  removalOf,
  type Survey,
  survey,
  withoutDrain,
} from './removal.ts';

/** How long the cluster may fail to answer before the first cordon, so that one lost packet does not cost the drain. */
const patienceMs = 10_000;

const waiting = (reason: string): NotYet => ({ state: 'not-yet', reason, delay: 1 });

/** One pass of a pool's drain. When a pool shrinks, it also deletes the drained nodes, as Scaleway would pick others. */
export async function drainPool(account: Account, drain: Drain<Spec>, run: DrainRun): Promise<NotYet | undefined> {
  const removal = run.state.skipped ? undefined : await removalOf(account, drain);
  if (!removal) return undefined;
  const found = run.state.cordoned ? await survey(account, drain, removal) : await begin(account, drain, run, removal);
  if (!found || 'state' in found) return found;

  // A drain that began in this pass has not evicted anything that could have come back.
  const { newestPod = Number.POSITIVE_INFINITY } = run.state;
  const emptying = { now: account.access.now(), newestPod, evictsAgain: drain.required, warn: account.warn };
  const reason = await emptyNodes(found.cluster, found.leaving, emptying);
  if (reason) return waiting(reason);
  return drain.desired && deleteNodes(account, removal.pool, drain.desired, found.chosen).catch(waitIfTransient);
}

/** All that comes before the first cordon. Gives undefined if the nodes are to go without a drain. */
async function begin(
  account: Account,
  drain: Drain<Spec>,
  run: DrainRun,
  removal: Removal,
): Promise<Survey | NotYet | undefined> {
  const successors = await successorsOf(account, removal.pool, run.staying);
  const now = account.access.now();
  let found: Survey;
  let newestPod: number;
  try {
    found = await survey(account, drain, removal);
    const unready = successors.flatMap((successor) => unreadyNodesOf(successor, found));
    if (unready[0]) {
      if (run.state.unansweredSince) await run.save({});
      return waiting(unready[0]);
    }
    if (found.leaving.length > 0 && !found.remaining.some(takesPods)) throw noOtherNode();
    await checkRights(found.cluster, found.leaving, now);
    newestPod = await newestPodOn(found.cluster, found.leaving, now);
  } catch (error) {
    if (!(error instanceof DavitError) || error.code === 'Throttling') throw error;
    const { message } = error;
    const { unansweredSince = now } = run.state;
    if (isTransient(error) && now - unansweredSince < patienceMs) {
      await run.save({ unansweredSince });
      return waiting(message);
    }
    account.warn(withoutDrain(drain, error));
    await run.save({ skipped: true });
    return undefined;
  }
  await run.save({ cordoned: true, newestPod });
  return found;
}

interface Successor {
  pool: Pool;
  nodes: PoolNode[];
}

/** A rollback goes back to an older pool, which is not waited for: a broken Node may be why it was to be replaced. */
async function successorsOf(account: Account, old: Pool, keys: string[]): Promise<Successor[]> {
  const pools = (await Promise.all(keys.map((id) => findPool(account, { id })))).flatMap((pool) => pool ?? []);
  const newer = pools.filter((pool) => pool.cluster_id === old.cluster_id && pool.created_at >= old.created_at);
  return Promise.all(newer.map(async (pool) => ({ pool, nodes: await account.api.nodes(pool) })));
}

/** Scaleway can call a pool ready before its Nodes are. */
function unreadyNodesOf({ pool, nodes }: Successor, { remaining }: Survey): string[] {
  const ready = remaining.filter(
    (candidate) => candidate.ready && nodes.some((node) => isNodeOf(node, candidate)),
  ).length;
  return ready < pool.size ? [`${ready} of ${pool.size} Nodes of the new pool ${pool.name} are Ready`] : [];
}

async function deleteNodes({ api }: Account, pool: Pool, desired: Spec, nodes: PoolNode[]): Promise<undefined> {
  // The old bounds would refuse the smaller size, or have the autoscaler make the nodes again.
  if (desired.minSize < pool.min_size || (pool.autoscaling && !desired.autoscaling)) {
    await api.patchPool(pool, {
      min_size: Math.min(desired.minSize, pool.min_size),
      autoscaling: desired.autoscaling && pool.autoscaling,
    });
  }
  for (const { id } of nodes) await api.deleteNode({ region: pool.region, id });
  return undefined;
}

export async function uncordonPool(account: Account, drain: Drain<Spec>): Promise<void> {
  const pool = await account.api.pool(parseId(drain.uid));
  if (!pool || pool.status === 'deleting') return;
  const staying = (await account.api.nodes(pool)).filter(({ status }) => status !== 'deleting');
  const cluster = await connect(account, drain, pool);
  const cordoned = (await listNodes(cluster)).filter(
    (candidate) => candidate.cordonedByDavit && staying.some((node) => isNodeOf(node, candidate)),
  );
  const results = await pMap(cordoned, (node) => setCordoned(cluster, node, false), { concurrency });
  if (results.includes(false))
    throw new DavitError('ServiceInternalError', 'A Node changed while it was being uncordoned.');
}
