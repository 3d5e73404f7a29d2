import type { Cluster, LiveObject } from '../api/cluster.ts';
import { pathOf } from '../api/discovery.ts';
import { kindOf } from '../object-id.ts';
import { optional } from './look-up.ts';
import { objectsAt, textAt } from './rules/status.ts';

const answers = new WeakMap<Cluster, Map<string, Promise<boolean | undefined>>>();

/** Whether `kubectl get` shows a Ready column for the object's kind, which means that a controller is to fill it. */
export async function hasReadyColumn(cluster: Cluster, live: LiveObject): Promise<boolean> {
  const byKind = answers.get(cluster) ?? new Map<string, Promise<boolean | undefined>>();
  const answer = byKind.get(kindOf(live)) ?? optional(ask(cluster, live));
  answers.set(cluster, byKind.set(kindOf(live), answer));
  return (await answer) === true;
}

/** Asks for the object as a table: the CRD itself may be a megabyte long, and takes other rights to read. */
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
