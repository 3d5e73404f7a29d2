import pMap from 'p-map';
import { problemsError } from '../../../model/errors.ts';
import type { Cluster } from '../api/cluster.ts';
import type { Served } from '../api/discovery.ts';
import { isBuiltInGroup } from '../kinds.ts';
import { formatId, type Identity, kindKey } from '../object-id.ts';

/** Tells which of the declared objects exist. A cluster-scoped object's namespace is dropped, as in an apply. */
export async function findDeclared(cluster: Cluster, declared: Identity[]): Promise<{ id: string; exists: boolean }[]> {
  const kinds = new Map(declared.map((identity) => [kindKey(identity), identity]));
  const served = new Map(
    await pMap(kinds, async ([key, { group, kind }]) => [key, await cluster.discovery.any(group, kind)] as const),
  );
  const problems = declared.flatMap((identity) => problemOf(identity, served.get(kindKey(identity))) ?? []);
  if (problems.length > 0) throw problemsError([...new Set(problems)]);

  async function find(given: Identity) {
    const api = served.get(kindKey(given));
    const identity = api?.namespaced === false ? { ...given, namespace: '' } : given;
    const live = await cluster.get(identity, 'metadata', api);
    return { id: formatId(identity), exists: live !== undefined && !live.metadata.deletionTimestamp };
  }
  return pMap(declared, find, { concurrency: 16 });
}

/** A custom kind may await its CRD. An unknown built-in kind is misspelt, and skipping it would miss a live object. */
function problemOf({ group, kind, namespace, name }: Identity, served?: Served): string | undefined {
  if (!served && isBuiltInGroup(group)) {
    return `The cluster has no kind ${kind} in ${group || 'v1'}. Check its apiVersion and kind.`;
  }
  if (!served?.namespaced || namespace) return undefined;
  return `${kind} ${name} needs a namespace. Set metadata.namespace, or a default with -n.`;
}
