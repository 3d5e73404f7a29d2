import { isWithin, type Json, type JsonObject } from '../../../model/json.ts';
import { type FieldChange, masked } from '../../../model/operation.ts';
import type { LiveObject } from '../api/cluster.ts';
import { withoutServerFields } from '../manifest/server-fields.ts';
import { kindOf } from '../object-id.ts';
import { diff } from './diff.ts';
import { managersOf } from './ownership.ts';

/** What would change in the live object, as a plan shows it. */
export function changesTo(live: LiveObject, after: JsonObject): FieldChange[] {
  const changes = diff(withoutServerFields(live), withoutServerFields(after));
  if (changes.length === 0) return [];
  const managerOf = managersOf(live);
  const isSecret = kindOf(live) === '_/Secret';
  return changes.map(({ path, before, after }) => {
    // Tools other than kubectl also keep a copy of what they applied in an annotation.
    const hidden = isSecret && (isWithin(path, '/data') || isWithin(path, '/metadata/annotations'));
    const shown = (value?: Json) => (hidden && value !== undefined ? masked : value);
    const manager = before === undefined ? undefined : managerOf(path);
    return { path, before: shown(before), after: shown(after), manager };
  });
}
