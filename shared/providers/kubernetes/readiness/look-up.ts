import { DavitError } from '../../../model/errors.ts';
import type { Cluster, ListOptions, LiveObject } from '../api/cluster.ts';
import { textAt } from './rules/status.ts';

/** A look-up only adds detail, and may need rights that the connection lacks, so one that fails gives nothing. */
export function optional<T>(lookUp: Promise<T>): Promise<T | undefined> {
  return lookUp.catch((error) => {
    if (!(error instanceof DavitError)) throw error;
    return undefined;
  });
}

/** One page only, as this runs at every poll. */
export async function someOfKind(
  cluster: Cluster,
  [apiVersion, kind]: [string, string],
  options: ListOptions,
): Promise<LiveObject[]> {
  const served = await optional(cluster.discovery.exact(apiVersion, kind));
  return (served && (await optional(cluster.page(served, options)))?.objects) ?? [];
}

/** Newest first. */
export async function eventsOf(cluster: Cluster, { metadata }: LiveObject): Promise<LiveObject[]> {
  const query = { fieldSelector: `involvedObject.uid=${metadata.uid}` };
  const events = await someOfKind(cluster, ['v1', 'Event'], { namespace: metadata.namespace, query });
  const timeOf = (event: LiveObject) =>
    Date.parse(
      textAt(event, 'series', 'lastObservedTime') ?? textAt(event, 'lastTimestamp') ?? textAt(event, 'eventTime') ?? '',
    ) || 0;
  // Times are in whole seconds. The server lists by name, which ends in the moment of the first occurrence.
  return events.toReversed().toSorted((a, b) => timeOf(b) - timeOf(a));
}

export const isWarning = (event: LiveObject): boolean => event.type === 'Warning';
