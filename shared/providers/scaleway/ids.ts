export const uuidPattern = '[\\da-fA-F]{8}(?:-[\\da-fA-F]{4}){3}-[\\da-fA-F]{12}';
export const regionPattern = '[a-z]{2}-[a-z]{3}';
export const zonePattern = `${regionPattern}-\\d`;

/** A cluster or a pool. The API takes bare UUIDs; the prefix is Terraform's convention. */
export interface Regional {
  region: string;
  id: string;
}

/** What is unique about a pool before Scaleway has picked its ID. */
export interface PoolKey {
  cluster: Regional;
  name: string;
}

export const formatId = ({ region, id }: Regional): string => `${region}/${id}`;

export const formatKey = ({ cluster, name }: PoolKey): string => `${formatId(cluster)}/${name}`;

export const regionOfZone = (zone: string): string => zone.replace(/-\d$/, '');

/** Takes apart `uuid`, `region/uuid` or `zone/uuid`. */
export function splitId(text: string): { prefix?: string; id: string } {
  const [id = '', prefix] = text.split('/').reverse();
  return { prefix, id: id.toLowerCase() };
}

export function parseId(text: string): Regional {
  const [region = '', id = ''] = text.split('/');
  return { region, id };
}

export function parseKey(key: string): PoolKey {
  return { cluster: parseId(key), name: key.split('/').slice(2).join('/') };
}
