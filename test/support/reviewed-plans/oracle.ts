// Compares a plan's JSON with the provider's objects before and after the apply. It shares no code with Davit.
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';

export interface LiveObject {
  /** The provider ID, as a plan has it. */
  id: string;
  uid: string;
  /** Changes with every write. */
  version: string;
  /** What a user can set, spelled as in a plan. */
  fields: object;
}

const masked = '(sensitive)';

/** Each value by its JSON pointer. A list counts as one value. */
function leavesOf(value, path = ''): Record<string, unknown> {
  if (value === undefined || value === null) return {};
  if (typeof value !== 'object' || Array.isArray(value)) return { [path]: value };
  const under = ([key, child]) => leavesOf(child, `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`);
  return Object.assign({}, ...Object.entries(value).map(under));
}

/** Each field that the plan shows had the value that it shows, and has the new one. Gives the paths that differ. */
function checkFields({ id, fields }, old: LiveObject, now: LiveObject): string[] {
  const [from, to] = [leavesOf(old.fields), leavesOf(now.fields)];
  for (const { path, before, after, withheld } of fields) {
    if (withheld || before === masked || after === masked) continue;
    expect({ before: from[path], after: to[path] }, `${id} ${path}`).toEqual({ before, after });
  }
  return Object.keys({ ...from, ...to }).filter((path) => !isDeepStrictEqual(from[path], to[path]));
}

function checkContent({ id, content }, made: LiveObject): void {
  const shown = Object.entries(leavesOf(content)).filter(([, value]) => value !== masked);
  const live = leavesOf(made.fields);
  const compared = shown.filter(([path]) => path in live || /^\/(data|metadata\/labels)\//.test(path));
  expect(compared.length, `fields that the create of ${id} shows`).toBeGreaterThan(0);
  expect(live, `content of ${id}`).toMatchObject(Object.fromEntries(compared));
}

/** The apply made every change of the plan, to the objects that the plan saw, and no other. */
export function checkDidAsShown(changes, seen: LiveObject[], before: LiveObject[], after: LiveObject[]): void {
  const ids = (objects: { id: string }[]) => objects.map(({ id }) => id).sort();
  const find = (objects: LiveObject[], id: string) => objects.find((object) => object.id === id);
  const planned = (...actions: string[]) => changes.filter(({ action }) => actions.includes(action));
  const isIn = (objects: LiveObject[]) => (one: LiveObject) => objects.some(({ uid }) => uid === one.uid);

  const vanished = before.filter((one) => !isIn(after)(one));
  const doomed = planned('delete', 'replace').flatMap(({ id, cascade = [] }) => [id, ...cascade]);
  expect(ids(vanished), 'objects that went').toEqual(doomed.filter((id) => find(seen, id)).sort());

  const written = after.filter((one) => isIn(before)(one) && find(before, one.id).version !== one.version);
  expect(ids(written), 'objects that were written to').toEqual(ids(planned('update', 'adopt')));
  for (const one of [...vanished, ...written]) expect(one.uid, `UID of ${one.id}`).toBe(find(seen, one.id)?.uid);
  for (const change of planned('update', 'adopt')) {
    const changed = checkFields(change, find(before, change.id), find(after, change.id));
    expect(changed.sort(), `changed fields of ${change.id}`).toEqual(change.fields.map(({ path }) => path).sort());
  }

  const appeared = after.filter((one) => !isIn(before)(one));
  expect(appeared, 'new objects').toHaveLength(planned('create', 'replace').length);
  for (const change of planned('create', 'replace')) {
    // The server picks the ID of a pool or a node template, and such a resource has one object.
    const made = changes.length === 1 && !change.id.startsWith('_/') ? appeared[0] : find(appeared, change.id);
    expect(made, `the new ${change.id}`).toBeDefined();
    if (change.action === 'create') checkContent(change, made);
    else checkFields(change, find(before, change.id), made);
  }
}
