import type { Drain, DrainPreview } from '../../../../model/drain.ts';
import { DavitError, hasCode, isTransient } from '../../../../model/errors.ts';
import { checkRights } from '../../../kubernetes/draining/empty-nodes.ts';
import { hazardsOf } from '../../../kubernetes/draining/hazards.ts';
import { takesPods } from '../../../kubernetes/draining/nodes.ts';
import { isFinished, isTerminating, podsToEvict } from '../../../kubernetes/draining/pods.ts';
import { clusterOf } from '../../api/kapsule.ts';
import { formatId } from '../../ids.ts';
import type { Account } from '../../provider.ts';
import { zoneFor } from '../requests.ts';
import type { Spec } from '../spec.ts';
import { noOtherNode, removalOf, survey, withoutDrain } from './removal.ts';

export async function preview(account: Account, drain: Drain<Spec>, staying: Spec[]): Promise<DrainPreview> {
  const removal = await removalOf(account, drain);
  if (!removal) return {};
  const successors = staying.filter(
    ({ clusterId, size }) => clusterId === formatId(clusterOf(removal.pool)) && size > 0,
  );
  try {
    const { cluster, leaving, remaining } = await survey(account, drain, removal);
    const working = remaining.filter(takesPods);
    if (leaving.length === 0) return {};
    if (working.length + successors.length === 0) throw noOtherNode();
    const now = account.access.now();
    await checkRights(cluster, leaving, now);

    const pods = (await podsToEvict(cluster, leaving, now))
      .flat()
      .filter((pod) => !isFinished(pod) && !isTerminating(pod));
    const zones = [
      ...working.flatMap(({ labels }) => labels['topology.kubernetes.io/zone'] ?? []),
      ...successors.map((spec) => zoneFor(spec, account.zone)),
    ];
    for (const warning of await hazardsOf(cluster, pods, zones)) account.warn(warning);
    return { summary: { nodes: leaving.length, pods: pods.length } };
  } catch (error) {
    const isWorthRetrying = hasCode(error, 'Throttling') || (drain.required && isTransient(error));
    if (isWorthRetrying || !(error instanceof DavitError)) throw error;
    return { skipped: withoutDrain(drain, error as DavitError) };
  }
}
