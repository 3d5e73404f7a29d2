import { isObject, overlaps, pathIn, pointerOf } from '../../../model/json.ts';
import type { FieldChange } from '../../../model/operation.ts';
import type { Answer } from '../api/client.ts';
import type { LiveObject } from '../api/cluster.ts';
import { messageOf, pathOfField, statusOf } from '../api/status.ts';
import { valueAt } from '../fields/paths.ts';
import type { KubeObject } from '../manifest/objects.ts';

const wordings = [
  /\bimmutable\b/i,
  /^Forbidden: updates to .* are forbidden/,
  /cannot change roleRef$/,
  /may not change once set$/,
  /may not be set to 'None' for \w+ services$/,
  /may not be changed in an update/,
  /^Forbidden: pod updates may not /,
  /can not be less than (status\.capacity|previous value)$/,
];

/** The fields that the server's errors name differently from the object. */
const spellings: Record<string, string> = {
  '/spec/attachedRequired': '/spec/attachRequired',
  '/spec/clusterIPs/0': '/spec/clusterIP',
  '/spec/persistentvolumesource': '/spec',
  '/volumeMode': '/spec/volumeMode',
  '/nodeAffinity': '/spec/nodeAffinity',
};

/**
 * The mutable fields of a PersistentVolume. Other kinds list theirs in the error that blames the whole spec, but this
 * kind does not.
 */
const changeableInVolume =
  'capacity accessModes claimRef persistentVolumeReclaimPolicy storageClassName mountOptions volumeAttributesClassName';

/**
 * The immutable fields that a refusal names, as JSON pointers into the live object. Undefined if the refusal has any
 * other cause.
 */
export function immutableFields(answer: Answer, live: LiveObject, declared: KubeObject): string[] | undefined {
  if (answer.status === 403 && /only dynamically provisioned pvc can be resized/.test(messageOf(answer))) {
    return ['/spec/resources/requests/storage'];
  }
  const causes = statusOf(answer).details?.causes ?? [];
  if (answer.status !== 422 || causes.length === 0) return undefined;

  const fields: string[] = [];
  for (const { field = '', message = '' } of causes) {
    // The quoted value at the start of the message is skipped, because it may hold any word, even "immutable".
    const [line = ''] = message.split('\n');
    const detail = line.replace(/^Invalid value: ("(?:[^"\\]|\\.)*"|.*[}\])](?=: ))/, '');
    // A cause without a field comes from a policy, which a replacement must not bypass. A different UID means another
    // object, and not an immutable field.
    if (!field || field === 'metadata.uid' || !wordings.some((wording) => wording.test(detail))) return undefined;

    const named = pointerOf(pathOfField(field));
    const exists = valueAt(live, pathIn(named)) !== undefined || valueAt(declared, pathIn(named)) !== undefined;
    const pointer = (exists && named !== '/spec/clusterIPs/0' ? undefined : spellings[named]) ?? named;
    const coarse = pointer === '/spec' && /^(Pod|StatefulSet|PersistentVolume(Claim)?)$/.test(live.kind);
    fields.push(
      ...(coarse
        ? fixedParts(live, declared, live.kind === 'PersistentVolume' ? changeableInVolume : detail)
        : [pointer]),
    );
  }
  return [...new Set(fields)];
}

/**
 * The fields of the spec that a refusal does not list as mutable. Containers, resources and tolerations are always
 * included, because they are only partly mutable.
 */
function fixedParts(live: LiveObject, declared: KubeObject, changeable: string): string[] {
  const keys = [live.spec, declared.spec].flatMap((spec) => (isObject(spec) ? Object.keys(spec) : []));
  const words = new Set(changeable.split(/\W+/));
  return keys
    .filter((key) => !words.has(key) || /^(containers|initContainers|resources|tolerations)$/.test(key))
    .map((key) => pointerOf(['spec', key]));
}

/** The immutable fields that the declaration omits, and that therefore keep their live values. */
export function omittedAmong(blamed: string[], live: LiveObject, declared: KubeObject): string[] {
  return blamed.filter(
    (pointer) => valueAt(declared, pathIn(pointer)) == null && valueAt(live, pathIn(pointer)) != null,
  );
}

/** The immutable fields that really change, and so force the replacement. */
export function forcing(blamed: string[], changes: FieldChange[]): string[] {
  const changing = blamed.filter((pointer) => changes.some(({ path }) => overlaps(path, pointer)));
  return changing.length > 0 ? changing : blamed;
}
