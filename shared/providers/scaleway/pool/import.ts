import { DavitError } from '../../../model/errors.ts';
import type { TerraformReader } from '../../../model/resource-type.ts';
import { idIn, isUnset, propertiesIn } from '../../terraform-attributes.ts';
import { parseId, regionPattern, uuidPattern } from '../ids.ts';
import type { Account } from '../provider.ts';
import { type PoolProperties, poolSchema } from './schema.ts';
import { liveSpec } from './spec.ts';

const providerId = new RegExp(`^${regionPattern}/${uuidPattern}$`);

export function identify(text: string): string {
  if (providerId.test(text)) return text.toLowerCase();
  const form = 'Write REGION/UUID, such as fr-par/11111111-2222-4333-8444-555555555555.';
  throw new DavitError('InvalidRequest', `${JSON.stringify(text.slice(0, 300))} is not a pool's ID. ${form}`);
}

export const poolsInTerraform: TerraformReader = {
  read([attributes = {}]) {
    // Terraform has 0 for a size that the node type decides, and has a version even if none was declared.
    const properties = propertiesIn(poolSchema, {
      ...attributes,
      version: null,
      root_volume_size_in_gb: attributes.root_volume_size_in_gb || null,
    });
    return { objects: [{ id: identify(idIn(attributes)) }], properties };
  },
};

export async function declare({ api }: Account, [id = '']: string[]): Promise<PoolProperties> {
  const pool = await api.pool(parseId(id));
  if (!pool) throw new DavitError('NotFound', `${id} does not exist, so it cannot be imported. Check the ID.`);
  const live = liveSpec(pool);
  // The size is clamped, because an autoscaled pool may be outside its bounds for a while.
  const size = live.autoscaling ? Math.min(Math.max(live.size, live.minSize), live.maxSize) : live.size;
  return Object.fromEntries(
    Object.entries({
      ...live,
      // The version is left to Scaleway, as a declared one only asks for an upgrade.
      version: undefined,
      size,
      minSize: Math.min(live.minSize, size),
      maxSize: Math.max(live.maxSize, size),
    }).filter(([, value]) => !isUnset(value)),
  ) as PoolProperties;
}
