import type { Inventory, ResourceRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';

export async function inventoryOf(store: Store, resource: ResourceRecord | undefined): Promise<Inventory> {
  return resource?.inventory ? store.blobs.get(resource.inventory) : [];
}

/** The blob that holds `inventory`: the resource's present one if that has not changed. */
export async function saveInventory(
  store: Store,
  operation: string,
  resource: ResourceRecord,
  inventory: Inventory,
): Promise<ResourceRecord['inventory']> {
  const unchanged = JSON.stringify(await inventoryOf(store, resource)) === JSON.stringify(inventory);
  return unchanged ? resource.inventory : store.blobs.put(operation, inventory);
}
