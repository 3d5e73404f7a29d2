import pMap from 'p-map';
import { hasCode, someOf } from '../../../model/errors.ts';
import type { Cluster } from '../api/cluster.ts';
import type { Served } from '../api/discovery.ts';
import { isMadeByKubernetes } from '../kinds.ts';
import { identityOf, idOf, parseId } from '../object-id.ts';

/** Controllers write these all the time. They would tell a reviewer nothing, and make every plan stale. */
const bookkeeping = new Set(['Event', 'Endpoints', 'EndpointSlice', 'Lease']);

/** The objects that someone put into a Namespace. What has an owner, such as a Deployment's pods, is left out. */
export async function contentsOf(cluster: Cluster, id: string): Promise<string[]> {
  if (!id.startsWith('_/Namespace/')) return [];
  const { name: namespace } = parseId(id);
  const unread: string[] = [];
  const tolerate = (what: string) => (error: unknown) => {
    if (!hasCode(error, 'AccessDenied', 'ServiceInternalError', 'InvalidRequest', 'NotFound')) throw error;
    unread.push(what);
    return [];
  };

  const groups = await cluster.discovery.groups();
  const kinds = await pMap(groups, (group) => kindsOf(cluster, group).catch(tolerate(group)), { concurrency: 8 });
  const list = (kind: Served) => cluster.list(kind, { namespace, form: 'metadata' }).catch(tolerate(kind.plural));
  const objects = (await pMap(kinds.flat(), list, { concurrency: 32 })).flat();
  if (unread.length > 0) {
    cluster.warn(`${id} may take along more than the plan lists, as Davit cannot list ${someOf(unread.sort(), 5)}.`);
  }
  return objects
    .filter((one) => !one.metadata.ownerReferences?.length && !isMadeByKubernetes(identityOf(one)))
    .map(idOf);
}

/** A group's namespaced kinds, each in the most preferred version that has it. */
async function kindsOf({ discovery }: Cluster, group: string): Promise<Served[]> {
  const served = await Promise.all((await discovery.versionsOf(group)).map((version) => discovery.kindsIn(version)));
  const byKind = new Map(
    served
      .flat()
      .toReversed()
      .map((one) => [one.kind, one]),
  );
  return [...byKind.values()].filter(
    ({ kind, namespaced, listable }) => namespaced && listable && !bookkeeping.has(kind),
  );
}
