import { isWithin, pathIn, pointerOf } from '../../../model/pointer.ts';
import type { LiveObject } from '../api/cluster.ts';
import { isMadeByKubernetes } from '../kinds.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { identityOf } from '../object-id.ts';
import {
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
import { valueAt } from './paths.ts';

/** What people's tools set, but as bookkeeping or as an action rather than as configuration. */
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
  /** JSON pointers into the live object. */
  ignored: string[];
  /** Someone other than Davit made the object. */
  foreign: boolean;
  /** JSON pointers to the parts in which the server refuses what others have set beside what is declared. */
  contested?: string[];
}

/** An apply removes only what we alone own. These are the fields that it should remove too, and would not. */
export function strayFields(live: LiveObject, { object, ignored, foreign, contested = [] }: Wanted): Field[] {
  const entries = live.metadata.managedFields ?? [];
  const others = entries.filter((entry) => !entry.subresource && !isOurs(entry));
  const ours = entries.find(isOurs);
  const dropped = fieldsOf(foreign ? ours : undefined).filter((field) => !find(object, field));
  // Declaring such an object takes no consent, so it must not undo what an administrator has set on it.
  const communal = isMadeByKubernetes(identityOf(live));
  const predecessor = foreign && !ours ? mainAuthor(others, object) : undefined;
  const isContested = (field: Field) => contested.some((part) => isWithin(pointerOf(find(live, field) ?? []), part));

  const candidates = others.flatMap((entry) => {
    const fields = fieldsOf(entry);
    if (!communal && (isPerson(entry) || entry === predecessor)) return fields;
    // Whoever made an adopted object shares the declared fields with us, and alone owns the defaults around them.
    const owned = new Set(fields.map(keyOf));
    const roots = dropped.filter((field) => owned.has(keyOf(field))).map((field) => droppedBlock(object, field));
    return fields.filter((field) => roots.some((root) => startsWith(field, root)) || isContested(field));
  });

  const spared = [...neverRemoved, ...ignored];
  return [...candidates, ...obsoleteDefaults(live, object)].filter((field) => {
    const path = !find(object, field) && find(live, field);
    const pointer = path && pointerOf(path);
    // A list item goes even if a field in it is ignored. A map stays for the sake of such a field.
    const holds = (other: string) =>
      pointer && field.at(-1)?.startsWith('f:') && isWithin(other, pointer) && present(live, other);
    return pointer && !spared.some((other) => isWithin(pointer, other) || holds(other));
  });
}

/** Whoever owns most of what is declared. A controller that added a field to one list item shares that item too. */
function mainAuthor(entries: ManagedEntry[], object: KubeObject): ManagedEntry | undefined {
  const shares = entries
    .filter((entry) => !isControlPlane(entry))
    .map((entry) => ({
      entry,
      share: fieldsOf(entry).filter((field) => !isMetadataMap(field) && find(object, field)).length,
    }));
  return shares.sort((a, b) => b.share - a.share).find(({ share }) => share > 0)?.entry;
}

const isMetadataMap = (field: Field) => field[0] === 'f:metadata' && field.length <= 2;
const present = (live: LiveObject, pointer: string) => valueAt(live, pathIn(pointer)) !== undefined;

/** The outermost block that went with a field, such as a whole probe. Shared maps like `data` and `labels` never are. */
function droppedBlock(object: KubeObject, field: Field): Field {
  for (let length = 3; length < field.length; length++) {
    const block = field.slice(0, length);
    if (!find(object, block) && !/^f:(labels|annotations|metadata)$/.test(block.at(-1) ?? '')) return block;
  }
  return field;
}

/** The server defaults the settings of a rolling update, nobody owns them, and any other strategy is refused beside them. */
function obsoleteDefaults(live: LiveObject, object: KubeObject): Field[] {
  if (!object.apiVersion.startsWith('apps/')) return [];
  return ['strategy', 'updateStrategy'].flatMap((name) => {
    const type = valueAt(object, ['spec', name, 'type']) ?? 'RollingUpdate';
    const settings = valueAt(live, ['spec', name, 'rollingUpdate']);
    if (type === 'RollingUpdate' || !settings || object.kind === 'DaemonSet') return [];
    const root = ['f:spec', `f:${name}`, 'f:rollingUpdate'];
    return [root, ...Object.keys(settings).map((key) => [...root, `f:${key}`])];
  });
}
