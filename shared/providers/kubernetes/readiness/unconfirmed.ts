import { isObject } from '../../../model/json.ts';
import type { Readiness } from '../../../model/remote-object.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { pathOf } from '../api/discovery.ts';
import { kindOf } from '../object-id.ts';
import { optional } from './look-up.ts';
import { notObserved, ready } from './rules/results.ts';
import { objectsAt, textAt } from './rules/status.ts';

/** How long after its creation an object waits for a first report. Its timestamp is rounded down to the second. */
const firstReportMs = { withReadyColumn: 30_000, otherwise: 2500 };

/** The readiness of a custom resource whose status shows neither success nor failure. */
export async function unconfirmed(cluster: Cluster, live: LiveObject, now: number): Promise<Readiness> {
  const hasStatus = isObject(live.status) ? Object.keys(live.status).length > 0 : Boolean(live.status);
  const age = Math.abs(now - Date.parse(textAt(live, 'metadata', 'creationTimestamp') ?? ''));
  if (!hasStatus && age < firstReportMs.withReadyColumn && (await hasReadyColumn(cluster, live)))
    return notObserved(live);

  const served = await optional(cluster.discovery.exact(live.apiVersion, live.kind));
  const onlyConfiguration = !hasStatus && !served?.hasStatus;
  if (onlyConfiguration) return ready;
  if (age < firstReportMs.otherwise) return notObserved(live);
  const warning =
    `Nothing confirmed that the objects of kind ${kindOf(live)} work: their status is missing, or says nothing that ` +
    `Davit knows. Check that their controller runs, and say what to wait for with the option waitFor, as in ` +
    `{kind: ${live.kind}, for: condition=Ready}, or for: create to wait for nothing.`;
  return { state: 'ready', warning };
}

const answers = new WeakMap<Cluster, Map<string, Promise<boolean | undefined>>>();

/** Whether `kubectl get` shows a Ready column for the object's kind, which means that a controller is to fill it. */
async function hasReadyColumn(cluster: Cluster, live: LiveObject): Promise<boolean> {
  const byKind = answers.get(cluster) ?? new Map<string, Promise<boolean | undefined>>();
  const answer = byKind.get(kindOf(live)) ?? optional(ask(cluster, live));
  answers.set(cluster, byKind.set(kindOf(live), answer));
  return (await answer) === true;
}

/**
 * Reads the columns from the object as a Table, because the CRD may be a megabyte long and needs other rights to read.
 */
async function ask(cluster: Cluster, { apiVersion, kind, metadata }: LiveObject): Promise<boolean> {
  const served = await cluster.discovery.exact(apiVersion, kind);
  if (!served) return false;
  const { body } = await cluster.client.send({
    method: 'GET',
    path: pathOf(served, metadata.namespace, metadata.name),
    query: { includeObject: 'None' },
    accept: 'application/json;as=Table;g=meta.k8s.io;v=v1',
  });
  return objectsAt(body, 'columnDefinitions').some((column) => textAt(column, 'name')?.toLowerCase() === 'ready');
}
