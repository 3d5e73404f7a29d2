import { childOf, isWithin, type Json, pathIn, pointerOf } from '../../../model/json.ts';
import type { LiveObject } from '../api/cluster.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { fieldsOf, find, isOurs } from './managed-fields.ts';
import { type Path, valueAt, withValue } from './paths.ts';

/**
 * Copies the live values of ignored fields into the object, and gives their pointers in the live object. Leaving the
 * fields out would not do, because the server removes a field that loses its only owner.
 */
export function withLiveValues(
  declared: KubeObject,
  live: LiveObject,
  pointers: string[],
): { object: KubeObject; ignored: string[] } {
  if (pointers.length === 0) return { object: declared, ignored: [] };
  const owned = fieldsOf(live.metadata.managedFields?.find(isOurs)).map((field) => pointerOf(find(live, field) ?? []));
  let object = declared;
  const ignored: string[] = [];
  for (const path of pointers.map(pathIn)) {
    const livePath = counterpart(declared, live, path);
    // A list item that is new to the live object is being created, and so gets its declared value.
    if (!livePath) continue;
    const pointer = pointerOf(livePath);
    ignored.push(pointer);
    const ours = owned.some((other) => other && (isWithin(other, pointer) || isWithin(pointer, other)));
    const fits = livePath.every(
      (step, at) => typeof step === 'string' || valueAt(declared, path.slice(0, at + 1)) !== undefined,
    );
    if (fits && (ours || valueAt(declared, path) !== undefined)) {
      object = withValue(object, path, valueAt(live, livePath)) as KubeObject;
    }
  }
  return { object, ignored };
}

/**
 * Translates a declared path to the live object. List items are matched by name, because an injected sidecar may have
 * shifted the indexes.
 */
function counterpart(declared: Json | undefined, live: Json | undefined, [step, ...rest]: string[]): Path | undefined {
  if (step === undefined) return [];
  let liveStep: string | number = step;
  if (Array.isArray(live)) {
    const name = childOf(childOf(declared, step) ?? {}, 'name');
    liveStep = name === undefined ? Number(step) : live.findIndex((item) => childOf(item, 'name') === name);
    if (live[liveStep] === undefined) return undefined;
  } else if (Array.isArray(declared)) return undefined;
  const below = counterpart(childOf(declared, step), childOf(live, liveStep), rest);
  return below && [liveStep, ...below];
}
