import type { Readiness } from '../../../model/remote-object.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { eventsOf, isWarning, optional } from './look-up.ts';
import { mayAwaitConsumer, storageClassOf } from './rules/claim.ts';
import { quote, ready, waiting } from './rules/verdicts.ts';

/** A claim that binds only once a pod uses it is as ready as it can be. */
export async function pendingClaim(cluster: Cluster, claim: LiveObject, reason: string): Promise<Readiness> {
  const name = mayAwaitConsumer(claim) ? storageClassOf(claim) : undefined;
  if (name) {
    const identity = { group: 'storage.k8s.io', kind: 'StorageClass', namespace: '', name };
    const answer = await optional(cluster.get(identity).then((found) => ({ found })));
    if (answer?.found?.volumeBindingMode === 'WaitForFirstConsumer') return ready;
    if (answer && !answer.found) return waiting(reason, `the storage class ${name} does not exist`);
  }
  // A connection that is confined to a namespace cannot read the class, but the claim's events say the same.
  const events = await eventsOf(cluster, claim);
  if (name && events[0]?.reason === 'WaitForFirstConsumer') return ready;
  return waiting(reason, quote(events.find(isWarning) ?? events[0]));
}
