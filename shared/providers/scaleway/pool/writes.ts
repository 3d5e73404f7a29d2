import { DavitError, hasCode } from '../../../model/errors.ts';
import type { Desired, Mismatch, NotYet, Removed, StoredReference, Written } from '../../../model/remote-object.ts';
import type { Pool, PoolNode } from '../api/answers.ts';
import { formatId, parseId } from '../ids.ts';
import type { Account } from '../provider.ts';
import { compared, differing, versionOf } from './differences.ts';
import { hostCluster } from './plan.ts';
import { outputsOf } from './read.ts';
import { changesOf, creationOf } from './requests.ts';
import { hasMark, liveSpec, type Spec, withMark } from './spec.ts';

type Outcome = Promise<Written | NotYet | Mismatch>;

const mismatch: Mismatch = { state: 'mismatch' };

export async function create(account: Account, { body }: Desired<Spec>, { mark }: StoredReference): Outcome {
  const { status } = await hostCluster(account, body);
  if (status === 'creating' || status === 'updating') return { state: 'not-yet', reason: `its cluster is ${status}` };
  try {
    // No request follows the create, because its failure would lose the new pool's ID.
    const pool = await account.api.createPool(parseId(body.clusterId), creationOf(body, mark, account.zone));
    return written(body, pool, []);
  } catch (error) {
    return hasCode(error, 'AlreadyExists') ? mismatch : waitIfTransient(error);
  }
}

export function update(account: Account, { body }: Desired<Spec>, reference: StoredReference): Outcome {
  return rewrite(account, body, reference, async (pool) => {
    const live = liveSpec(pool);
    const { forcedBy } = compared(body, live);
    if (forcedBy.length > 0) {
      const cause = `${formatId(pool)} cannot change ${forcedBy.join(', ')} in place.`;
      throw new DavitError('NotUpdatable', `${cause} Apply again to plan its replacement.`);
    }
    const fields = differing(body, live);
    if (!hasMark(pool, reference.mark)) fields.push('tags');
    // The autoscaler may move the size until the moment that it is turned off.
    if (live.autoscaling && !body.autoscaling) fields.push('size');

    const { patch, separate } = changesOf(body, reference.mark, fields);
    let result = Object.keys(patch).length > 0 ? await account.api.patchPool(pool, patch) : pool;
    for (const [field, value] of Object.entries(separate)) {
      if (value !== undefined) result = await account.api.setOnPool(pool, field, value);
    }
    // The upgrade comes last, as an upgrading pool takes no other change. Its version may show only at the end.
    if (fields.includes('version'))
      result = await account.api.upgradePool(pool, (await hostCluster(account, body)).version);
    const ignored = differing(body, liveSpec(result)).filter((field) => field !== 'version');
    if (ignored.length === 0) return result;
    const cause = `Scaleway did not keep ${ignored.join(', ')} of ${formatId(pool)} as declared.`;
    throw new DavitError('NotUpdatable', `${cause} Refresh to see what it has instead.`);
  });
}

export function importPool(account: Account, { body }: Desired<Spec>, reference: StoredReference): Outcome {
  return rewrite(account, body, reference, (pool) =>
    account.api.patchPool(pool, { tags: withMark(pool.tags, reference.mark) }),
  );
}

export async function deletePool({ api }: Account, { uid }: StoredReference): Promise<Removed | NotYet> {
  if (uid === undefined) throw new DavitError('InternalFailure', 'A pool can be deleted only by its ID.');
  try {
    return { state: (await api.deletePool(parseId(uid))) ? 'deleting' : 'gone' };
  } catch (error) {
    return waitIfTransient(error);
  }
}

async function rewrite(
  { api }: Account,
  spec: Spec,
  { uid }: StoredReference,
  change: (pool: Pool) => Promise<Pool>,
): Outcome {
  const pool = uid === undefined ? undefined : await api.pool(parseId(uid));
  if (!pool || pool.status === 'deleting') return mismatch;
  try {
    const result = await change(pool);
    return written(spec, result, await api.nodes(result));
  } catch (error) {
    // A NotFound may be about something that the request names, such as a security group, so the pool is read again.
    return hasCode(error, 'NotFound') && !(await api.pool(pool)) ? mismatch : waitIfTransient(error);
  }
}

function written(spec: Spec, pool: Pool, nodes: PoolNode[]): Written {
  const live = liveSpec(pool);
  const version = differing(spec, live).length === 0 ? versionOf(live) : undefined;
  return { state: 'written', uid: formatId(pool), version, outputs: outputsOf(pool, nodes) };
}

/** Scaleway refuses some writes while a pool or its cluster is between two states. */
export function waitIfTransient(error: unknown): NotYet {
  if (hasCode(error, 'ResourceConflict')) return { state: 'not-yet', reason: error.message };
  throw error;
}
