import pMap from 'p-map';
import { hasCode } from '../../../model/errors.ts';
import type { Casualty, Known, Removal } from '../../../model/resource-type.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { definitionKind, servedBy } from '../api/definitions.ts';
import type { Served } from '../api/discovery.ts';
import { whyUnchecked } from '../api/prerequisites.ts';
import { refusal } from '../api/status.ts';
import { markKey } from '../declared.ts';
import { idOf, kindKey, parseId } from '../object-id.ts';
import { sendDelete } from '../writing/delete.ts';
import { checkUnused, claimsLostWith } from './volumes.ts';

/** Rehearses a deletion, and lists what would go with it. */
export async function checkDelete(cluster: Cluster, { id, uid }: Known, { purpose }: Removal): Promise<Casualty[]> {
  const identity = parseId(id);
  const answer = await sendDelete(cluster, identity, { uid, dryRun: true });
  if (!answer || answer.status === 404 || answer.status === 409) return [];
  if (!answer.ok && !whyUnchecked(answer)) throw refusal(`${id} cannot be deleted`, answer);

  const kind = kindKey(identity);
  const itself = { id, precious: false };
  if (kind === '_/PersistentVolumeClaim' && purpose === 'replace') await checkUnused(cluster, identity);
  if (kind === '_/PersistentVolumeClaim' || kind === '_/PersistentVolume') return [{ id, precious: true }];
  if (kind === 'apps/StatefulSet' && purpose === 'remove') return claimsLostWith(cluster, identity);
  if (kind === '_/Namespace') return [itself, ...(await contentsOf(cluster, identity.name))];
  if (kind !== definitionKind) return [];

  const definition = await cluster.get(identity);
  const served = definition && servedBy(definition);
  const instances = served ? await cluster.list(served, { form: 'metadata' }) : [];
  return [itself, ...instances.map((instance) => ({ id: idOf(instance), precious: !hasOwner(instance) }))];
}

const hasOwner = ({ metadata }: LiveObject) => (metadata.ownerReferences ?? []).length > 0;

async function contentsOf(cluster: Cluster, namespace: string): Promise<Casualty[]> {
  const { discovery } = cluster;
  const unseen = (what: string) => (error: unknown) => {
    if (!hasCode(error, 'AccessDenied', 'ServiceInternalError', 'InvalidRequest')) throw error;
    cluster.warn(`The namespace ${namespace} could not be searched for ${what}.`);
    return [];
  };
  async function kindsOf(group: string): Promise<Served[]> {
    const versions = await pMap(await discovery.versionsOf(group), (version) =>
      group === '' ? discovery.kindsIn(version) : discovery.kindsIn(version).catch(unseen(version)),
    );
    return [
      ...new Map(
        versions
          .flat()
          .toReversed()
          .map((served) => [served.kind, served]),
      ).values(),
    ];
  }
  async function casualtiesAmong(served: Served): Promise<Casualty[]> {
    const precious = served.apiVersion === 'v1' && served.kind === 'PersistentVolumeClaim';
    const listing = cluster.list(served, { namespace, form: 'metadata' });
    const objects = await (precious ? listing : listing.catch(unseen(served.plural)));
    // Pods and their like are many, and no resource claims them.
    const candidates = objects.filter((live) => precious || !hasOwner(live) || live.metadata.annotations?.[markKey]);
    return candidates.map((live) => ({ id: idOf(live), precious }));
  }

  const kinds = (await pMap(await discovery.groups(), kindsOf, { concurrency: 8 })).flat();
  const searched = kinds.filter(({ namespaced, listable, kind }) => namespaced && listable && kind !== 'Event');
  return (await pMap(searched, casualtiesAmong, { concurrency: 8 })).flat();
}
