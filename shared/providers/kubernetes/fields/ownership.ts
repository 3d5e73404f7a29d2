import { isWithin, type JsonObject, pointerOf } from '../../../model/json.ts';
import type { LiveObject } from '../api/cluster.ts';
import type { KubeObject } from '../manifest/objects.ts';
import {
  type Field,
  fieldManager,
  fieldSet,
  fieldsOf,
  find,
  isOurs,
  keyOf,
  type ManagedEntry,
} from './managed-fields.ts';
import { type Path, valueAt } from './paths.ts';

/** The `managedFields` that make Davit an owner of these fields: the only owner, or with `shared` an additional one. */
export function owning(live: LiveObject, fields: Field[], shared = false): ManagedEntry[] {
  const entries = live.metadata.managedFields ?? [];
  const taken = new Set(shared ? [] : fields.map(keyOf));
  const others = entries.flatMap((entry) => {
    if (isOurs(entry)) return [];
    const rest = fieldsOf(entry).filter((field) => entry.subresource || !taken.has(keyOf(field)));
    return rest.length > 0 ? { ...entry, fieldsV1: fieldSet(rest) } : [];
  });
  const ours = entries.find(isOurs);
  const blank = { manager: fieldManager, operation: 'Apply', apiVersion: live.apiVersion, fieldsType: 'FieldsV1' };
  return [{ ...(ours ?? blank), fieldsV1: fieldSet([...fieldsOf(ours), ...fields]) }, ...others];
}

/** The fields that we own and `object` no longer has. */
export function droppedFields(live: LiveObject, object: KubeObject): Field[] {
  return fieldsOf(live.metadata.managedFields?.find(isOurs)).filter((field) => !find(object, field));
}

/**
 * The paths that the server removes from `object` when these fields lose their owner. A map stays as long as any field
 * in it does.
 */
export function removals(object: JsonObject, entries: ManagedEntry[], fields: Field[], wanted: KubeObject): Path[] {
  const givenUp = new Set(fields.map(keyOf));
  const staying = entries.flatMap((entry) =>
    fieldsOf(entry).filter((field) => entry.subresource || !givenUp.has(keyOf(field))),
  );
  const kept = new Set(staying.flatMap(withMapsAround).map(keyOf));
  return fields.flatMap(withMapsAround).flatMap((field) => {
    const path = !kept.has(keyOf(field)) && !find(wanted, field) && find(object, field);
    return path ? [path] : [];
  });
}

/** To the server, whoever owns a field owns the maps that it is in, though not the list items. */
function withMapsAround(field: Field): Field[] {
  return field.flatMap((step, at) =>
    at === field.length - 1 || step.startsWith('f:') ? [field.slice(0, at + 1)] : [],
  );
}

/** Who set each field of the live object, where that was not us. */
export function managersOf(live: LiveObject): (pointer: string) => string | undefined {
  const owners = (live.metadata.managedFields ?? [])
    .toSorted((a, b) => (b.time ?? '').localeCompare(a.time ?? ''))
    .flatMap((entry) =>
      fieldsOf(entry).flatMap((field) => {
        const path = find(live, field);
        return path ? { pointer: pointerOf(path), manager: entry.manager, isLeaf: isAtomic(entry, field) } : [];
      }),
    );
  return (pointer) => {
    const exact = owners.filter((owner) => owner.pointer === pointer);
    const near = exact.length > 0 ? exact : owners.filter((owner) => owner.isLeaf && isWithin(pointer, owner.pointer));
    if (near.some(({ manager }) => manager === fieldManager)) return undefined;
    return (near[0] ?? owners.find((owner) => owner.manager !== fieldManager && isWithin(owner.pointer, pointer)))
      ?.manager;
  };
}

function isAtomic({ fieldsV1 }: ManagedEntry, field: Field): boolean {
  return Object.keys(valueAt(fieldsV1, field) ?? {}).length === 0;
}
