// Lambda limits the size of an answer. These functions leave out what does not fit.
import { count } from '../model/errors.ts';
import { stringifyJson } from '../model/json.ts';
import { limits } from '../model/limits.ts';
import type { Change, Hook } from '../model/operation.ts';

/** The size of a value inside a Lambda answer, where the body is escaped once more. */
export const answerSize = (value: unknown): number => Buffer.byteLength(JSON.stringify(stringifyJson(value)));

/** As many of the first items as fit: by default, in one answer. */
export function firstThatFit<Item>(
  items: Item[],
  maxBytes: number = limits.answerBytes,
  sizeOf: (item: Item) => number = answerSize,
): Item[] {
  let bytes = 0;
  return items.filter((item) => {
    bytes += sizeOf(item);
    return bytes <= maxBytes;
  });
}

/** Leaves out the largest contents first, then all values, then all fields, and says so. */
export function fitChanges(all: Change[]): { changes: Change[]; warnings: string[] } {
  const without = (omitted: string, changes: Change[]) => ({
    changes,
    warnings: [`The changes are too large for one answer, so ${omitted} are left out.`],
  });
  if (answerSize(all) <= limits.answerBytes) return { changes: all, warnings: [] };

  const contentless = all.map(({ content: _content, ...change }): Change => change);
  const spare = limits.answerBytes - answerSize(contentless);
  if (spare >= 0) {
    const contents = all.flatMap(({ content }) => (content ? { content, size: answerSize({ content }) } : []));
    const smallest = firstThatFit(
      contents.toSorted((a, b) => a.size - b.size),
      spare,
      ({ size }) => size,
    );
    const kept = new Set(smallest.map(({ content }) => content));
    const changes = all.map((change) =>
      change.content && kept.has(change.content) ? change : { ...change, content: undefined },
    );
    return without(`the contents of ${count(contents.length - kept.size, 'new object')}`, changes);
  }

  const paths = contentless.map((change) => ({ ...change, fields: change.fields.map(({ path }) => ({ path })) }));
  if (answerSize(paths) <= limits.answerBytes) return without('values', paths);
  const bare = firstThatFit(all.map(({ id, action, dataLoss }): Change => ({ id, action, fields: [], dataLoss })));
  return without(bare.length < all.length ? 'fields and the last objects' : 'fields', bare);
}

/** The room that `limits.answerBytes` leaves below Lambda's limit is enough for this. */
const hookBytes = 512 * 1024;

export function fitHooks(hooks: Hook[]): Hook[] {
  if (answerSize(hooks) <= hookBytes) return hooks;
  return firstThatFit(
    hooks.map(({ content: _content, ...hook }) => hook),
    hookBytes,
  );
}
