import type { Readiness } from '../../../model/remote-object.ts';
import type { Cluster } from '../api/cluster.ts';
import { type Identity, kindKey } from '../object-id.ts';
import { isWarning, optional } from './look-up.ts';
import { failed, quote, ready, waiting } from './rules/results.ts';

const failures = [
  'BackoffLimitExceeded',
  'DeadlineExceeded',
  'PodFailurePolicy',
  'FailedIndexes',
  'MaxFailedIndexesExceeded',
];

/** Reads from its events how a deleted Job ended. By default, events are kept for an hour. */
export async function jobEnding(
  cluster: Cluster,
  job: Identity,
  uid: string | undefined,
): Promise<Readiness | undefined> {
  const served = kindKey(job) === 'batch/Job' && uid && (await optional(cluster.discovery.exact('v1', 'Event')));
  const query = { fieldSelector: `involvedObject.uid=${uid}` };
  const events = served && (await optional(cluster.list(served, { namespace: job.namespace, query })));
  if (!events || events.length === 0) return undefined;
  const failure = events.find((event) => isWarning(event) && failures.includes(String(event.reason)));
  if (failure) return failed('it failed and removed itself', quote(failure));
  return events.some(({ reason }) => reason === 'Completed') ? ready : waiting('it did not finish');
}
