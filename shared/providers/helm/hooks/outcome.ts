// How a hook's Job or Pod has ended, and why.
import type { Readiness } from '../../../model/remote-object.ts';
import type { Cluster, LiveObject } from '../../kubernetes/api/cluster.ts';
import { optional } from '../../kubernetes/readiness/look-up.ts';
import { childrenOf, createdAt, podCause } from '../../kubernetes/readiness/pod-cause.ts';
import { troubleOf } from '../../kubernetes/readiness/rules/pod.ts';
import { failed, ready, waiting } from '../../kubernetes/readiness/rules/results.ts';
import { numberAt, objectsAt, textAt } from '../../kubernetes/readiness/rules/status.ts';
import { jobOutcome } from '../../kubernetes/readiness/rules/workloads.ts';

const logLines = 20;

/** `live` is undefined for an object that was made and is gone. */
export async function outcomeOf(cluster: Cluster, live: LiveObject | undefined): Promise<Readiness> {
  if (!live) return failed('someone deleted it before it had finished');
  const phase = textAt(live, 'status', 'phase');
  const ofPod = phase === 'Succeeded' ? ready : phase === 'Failed' ? failed('it ended in the phase Failed') : undefined;
  const outcome = (live.kind === 'Job' ? jobOutcome(live) : ofPod) ?? waiting('it has not finished');
  if (outcome.state === 'ready') return outcome;
  const cause = live.kind === 'Job' ? await podCause(cluster, live) : troubleOf(live);
  const reason = outcome.reason.replace(/^it failed: /, '');
  return { ...outcome, reason: cause ? `${reason} (${cause})` : reason };
}

/** The end of the log of the container that failed last, under a line that names it. Undefined if it cannot be read. */
export async function lastLogLines(cluster: Cluster, live: LiveObject): Promise<string | undefined> {
  const pods = live.kind === 'Job' ? await childrenOf(cluster, ['v1', 'Pod'], live, live) : [live];
  const [pod] = pods.toSorted((a, b) => createdAt(b).localeCompare(createdAt(a)));
  if (!pod) return undefined;

  const statuses = ['initContainerStatuses', 'containerStatuses'].flatMap((key) => objectsAt(pod, 'status', key));
  const exited = (state: string) => statuses.find((status) => numberAt(status, state, 'terminated', 'exitCode'));
  const container =
    textAt(exited('state') ?? exited('lastState') ?? objectsAt(pod, 'spec', 'containers')[0] ?? {}, 'name') ?? '';
  const { namespace = '', name } = pod.metadata;
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(name)}/log`;
  const previous = String(!exited('state') && exited('lastState') !== undefined);
  const log = await optional(
    cluster.client.text(path, { container, previous, tailLines: String(logLines), limitBytes: '65536' }),
  );
  return log?.trim()
    ? `The last lines of the log of container ${container} in pod ${name}:\n${log.trimEnd()}`
    : undefined;
}
