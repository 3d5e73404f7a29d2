import { DavitError } from '../../../model/errors.ts';
import { childOf, isObject, type Json } from '../../../model/json.ts';
import type { Cluster, ListOptions, LiveObject } from '../api/cluster.ts';
import { textAt } from './rules/status.ts';

/** Gives undefined if a look-up fails. Such look-ups only add detail, and may need rights that the connection lacks. */
export function optional<T>(lookUp: Promise<T>): Promise<T | undefined> {
  return lookUp.catch((error) => {
    if (!(error instanceof DavitError)) throw error;
    return undefined;
  });
}

/** Lists the first page only, because this runs at every poll. */
export async function someOfKind(
  cluster: Cluster,
  [apiVersion, kind]: [string, string],
  options: ListOptions,
): Promise<LiveObject[]> {
  const served = await optional(cluster.discovery.exact(apiVersion, kind));
  return (served && (await optional(cluster.page(served, options)))?.objects) ?? [];
}

/** An object's events, newest first. */
export async function eventsOf(cluster: Cluster, { metadata }: LiveObject): Promise<LiveObject[]> {
  const query = { fieldSelector: `involvedObject.uid=${metadata.uid}` };
  const events = await someOfKind(cluster, ['v1', 'Event'], { namespace: metadata.namespace, query });
  const timeOf = (event: LiveObject) =>
    Date.parse(
      textAt(event, 'series', 'lastObservedTime') ?? textAt(event, 'lastTimestamp') ?? textAt(event, 'eventTime') ?? '',
    ) || 0;
  // Timestamps are in whole seconds, so ties keep the reverse of the server's order. The server sorts by name, which
  // ends in the time of the first occurrence.
  return events.toReversed().toSorted((a, b) => timeOf(b) - timeOf(a));
}

export const isWarning = (event: LiveObject): boolean => event.type === 'Warning';

type Requirement = { key: string; operator: string; values?: string[] };

/** A label selector as the `labelSelector` of a list request has it. */
export function selectorText(selector: Json | undefined): string {
  const labels = childOf(selector, 'matchLabels');
  const requirements = (childOf(selector, 'matchExpressions') ?? []) as Requirement[];
  return [
    ...Object.entries(isObject(labels) ? labels : {}).map(([key, value]) => `${key}=${value}`),
    ...requirements.map(({ key, operator, values = [] }) => {
      if (operator === 'Exists') return key;
      return operator === 'DoesNotExist' ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join(',')})`;
    }),
  ].join(',');
}
