import type { Loss, Removal, StoredReference } from '../../../model/remote-object.ts';
import { formatId, formatKey, parseKey } from '../ids.ts';
import type { Account } from '../provider.ts';
import type { Spec } from './spec.ts';

export async function casualtiesOf({ api }: Account, { id }: StoredReference, removal: Removal<Spec>): Promise<Loss[]> {
  const { cluster } = parseKey(id);
  const clusterId = formatId(cluster);
  const replacing = removal.purpose === 'replace';
  if (!replacing && removal.staying.some(({ body }) => body.clusterId === clusterId)) return [];

  const others = (await api.pools(cluster))
    .filter(({ status }) => !['deleting', 'warning', 'locked'].includes(status))
    .map(({ name }) => formatKey({ cluster, name }))
    .filter((key) => key !== id && !removal.toBeRemoved.includes(key));
  if (replacing) {
    const outage = others.length === 0 ? `, and shut down cluster ${clusterId} meanwhile` : '';
    return [{ id, holdsData: true, loss: `its nodes before there are new ones, as its name is fixed${outage}` }];
  }
  const loss = `the last pool of cluster ${clusterId}, which shuts the cluster down`;
  return [{ id: clusterId, holdsData: true, loss, sparedBy: others }];
}
