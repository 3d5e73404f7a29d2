/**
 * Runs each item once those that it comes after have succeeded, up to `limit` at a time. `run` tells whether it
 * succeeded. The items must be sorted so that each follows those that it comes after.
 */
export async function inOrder<Item extends { name: string }>(
  items: Item[],
  after: (item: Item) => string[],
  limit: number,
  run: (item: Item) => Promise<boolean>,
): Promise<void> {
  const outcomes = new Map<string, Promise<boolean>>();
  const queue: (() => void)[] = [];
  let free = limit;

  async function whenReady(item: Item): Promise<boolean> {
    const earlier = await Promise.all(after(item).map((name) => outcomes.get(name)));
    if (earlier.includes(false)) return false;
    if (free > 0) free--;
    else await new Promise<void>((resolve) => queue.push(resolve));
    const succeeded = await run(item);
    const next = queue.shift();
    if (next) next();
    else free++;
    return succeeded;
  }

  for (const item of items) outcomes.set(item.name, whenReady(item));
  await Promise.all(outcomes.values());
}
