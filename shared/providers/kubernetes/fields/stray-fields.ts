import { isWithin, pathIn, pointerOf } from '../../../model/json.ts';
import type { LiveObject } from '../api/cluster.ts';
import { isMadeByKubernetes } from '../kinds.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { identityOf } from '../object-id.ts';
import { staleDefaults } from './dependent-defaults.ts';
import {
  declaredAt,
  type Field,
  fieldManager,
  fieldsOf,
  find,
  isControlPlane,
  isOurs,
  keyOf,
  type ManagedEntry,
  startsWith,
} from './managed-fields.ts';
import { droppedFields } from './ownership.ts';
import { valueAt } from './paths.ts';
import { isSetByCluster, isUnattributed } from './tracking.ts';

/**
 * Fields that tools such as kubectl set for bookkeeping or to trigger an action. They are not configuration, so an
 * apply leaves them.
 */
const neverRemoved = [
  '/status',
  '/metadata/annotations/davit~1mark',
  '/metadata/finalizers',
  '/metadata/ownerReferences',
  '/metadata/generateName',
  '/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration',
  '/metadata/annotations/kustomization.kubestack.com~1last-applied-config-gzip',
  '/spec/template/metadata/annotations/kubectl.kubernetes.io~1restartedAt',
];

const isPerson = ({ manager = '' }: ManagedEntry) => /^kubectl(-|$)/.test(manager) || manager === fieldManager;

export interface Wanted {
  /** What the apply sends. */
  object: KubeObject;
  /** The ignored fields, as JSON pointers into the live object. */
  ignored: string[];
  /** Someone other than Davit made the object. */
  foreign: boolean;
  /** JSON pointers to the parts where the server refuses another manager's fields alongside the declared ones. */
  contested?: string[];
}

/**
 * Stray fields are undeclared fields that an update should remove, such as those added with `kubectl edit`. A
 * server-side apply would leave them, because it removes only fields that Davit alone owns.
 */
export function strayFields(live: LiveObject, { object, ignored, foreign, contested = [] }: Wanted): Field[] {
  const entries = live.metadata.managedFields ?? [];
  const others = entries.filter((entry) => !entry.subresource && !isOurs(entry));
  const ours = entries.find(isOurs);
  // Declaring an empty map, such as `data: {}`, does not remove what others put in it.
  const dropped = droppedFields(live, object).filter(
    (field) => !isMap(live, field) || (foreign && declaredAt(object, field) !== null),
  );
  // A built-in object, such as the `default` ServiceAccount, can be declared without `adopt`, so an administrator's
  // fields on it are kept.
  const builtIn = isMadeByKubernetes(identityOf(live));
  const predecessor = foreign && !ours ? mainAuthor(others, object) : undefined;
  const pointerTo = (field: Field) => pointerOf(find(live, field) ?? []);
  const isContested = (field: Field) => contested.some((part) => isWithin(pointerTo(field), part));

  const candidates = others.flatMap((entry) => {
    const fields = fieldsOf(entry);
    if (!builtIn && isUnattributed(entry)) return fields.filter((field) => !isSetByCluster(live, pointerTo(field)));
    if (!builtIn && (isPerson(entry) || entry === predecessor)) return fields;
    // A manager that wrote a field before Davit did still co-owns it, and is the only owner of the defaults around it.
    // Those go when the field is dropped.
    const owned = new Set(fields.map(keyOf));
    const roots = dropped.filter((field) => owned.has(keyOf(field))).map((field) => droppedBlock(object, field));
    const goes = (field: Field) => roots.some((root) => startsWith(field, root)) || isContested(field);
    // An emptied map is removed too, because the server would turn it into null.
    const isEmptied = (map: Field) =>
      roots.some((root) => startsWith(root, map)) &&
      fields.every((field) => !startsWith(field, map) || goes(field) || isMap(live, field));
    return fields.filter((field) => goes(field) || isEmptied(field));
  });

  const defaults = staleDefaults(live, object).flatMap(({ source, fields }) => {
    const within = (entry: ManagedEntry) =>
      fieldsOf(entry).filter((field) => fields.some((root) => startsWith(field, root)));
    const isChosen = others.some((entry) => within(entry).length > 0 && !isCoauthor(entry, object));
    const isIgnored = ignored.some((pointer) => isWithin(pointerTo(source), pointer));
    return isChosen || isIgnored ? [] : [...fields, ...others.flatMap(within)];
  });

  const spared = [...neverRemoved, ...ignored];
  return [...candidates, ...defaults].filter((field) => {
    const path = !find(object, field) && find(live, field);
    const pointer = path && pointerOf(path);
    // An ignored field keeps the map that holds it, but not the list item that holds it.
    const holds = (other: string) =>
      pointer && field.at(-1)?.startsWith('f:') && isWithin(other, pointer) && present(live, other);
    return pointer && !spared.some((other) => isWithin(pointer, other) || holds(other));
  });
}

/**
 * The manager that created the object: the one that owns the most declared fields, or the earliest if none owns any.
 * Owning just some is not enough, since a controller that adds a field to a list item co-owns that item.
 */
function mainAuthor(entries: ManagedEntry[], object: KubeObject): ManagedEntry | undefined {
  const shareOf = (entry: ManagedEntry) =>
    fieldsOf(entry).filter((field) => !isMetadataMap(field) && find(object, field)).length;
  const [first] = entries
    .filter((entry) => !isControlPlane(entry))
    .map((entry) => ({ entry, share: shareOf(entry), time: entry.time ?? '' }))
    .sort((a, b) => b.share - a.share || a.time.localeCompare(b.time));
  return first?.share === 0 && entries.some((entry) => isPerson(entry) || isUnattributed(entry))
    ? undefined
    : first?.entry;
}

/**
 * Whether the manager also wrote declared fields. If so, a default in its entry was filled in by the server; otherwise
 * the manager chose that value.
 */
const isCoauthor = (entry: ManagedEntry, object: KubeObject) =>
  fieldsOf(entry).some(
    (field) => field[0] !== 'f:metadata' && /^f:(?!name$)/.test(field.at(-1) ?? '') && find(object, field),
  );

const isMetadataMap = (field: Field) => field[0] === 'f:metadata' && field.length <= 2;
const present = (live: LiveObject, pointer: string) => valueAt(live, pathIn(pointer)) !== undefined;

/** Whether the field is a map or a list whose members have owners of their own. */
const isMap = (live: LiveObject, field: Field) =>
  field.at(-1)?.startsWith('f:') &&
  live.metadata.managedFields?.some(({ fieldsV1 }) => Object.keys(valueAt(fieldsV1, field) ?? {}).length > 0);

/**
 * The outermost block that was dropped along with a field, such as a whole probe. It is never a shared map such as
 * `data` or `labels`.
 */
function droppedBlock(object: KubeObject, field: Field): Field {
  for (let length = 3; length < field.length; length++) {
    const block = field.slice(0, length);
    if (!find(object, block) && !/^f:(labels|annotations|metadata)$/.test(block.at(-1) ?? '')) return block;
  }
  return field;
}
