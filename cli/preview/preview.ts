// Plans every Davit resource of some stacks, in the order in which a deployment would get to them.
import pMap from 'p-map';
import type { DavitClient } from '../../shared/client/index.ts';
import { someOf } from '../../shared/model/errors.ts';
import type { Change } from '../../shared/model/operation.ts';
import type { StackSource } from './assembly.ts';
import type { Declared } from './declared.ts';
import { concurrency } from './deployed.ts';
import { type Item, notCheckable, objectPlans } from './item.ts';
import { planDeclared, planRemoved } from './plan-resource.ts';
import { openStack, type StackPreview } from './stack-preview.ts';
import { moveWarnings, takersAmong, withTakeOvers } from './take-overs.ts';

export interface Preview {
  items: Item[];
  /** What is said of a whole stack. */
  warnings: string[];
}

/** The other item that changes a CRD of the group whose objects this item's plan has been refused for. */
function prerequisiteOf(item: Item, items: Item[]): Item | undefined {
  const { code, message = '' } = item.operation.error ?? {};
  if (code !== 'InvalidRequest') return undefined;
  function definesRefused({ id, action }: Change): boolean {
    const [, group] = /\/CustomResourceDefinition\/_\/[^.]+\.(.+)$/.exec(id) ?? [];
    return group !== undefined && action !== 'unchanged' && message.includes(`${group}/`);
  }
  return items.find(
    (other) => other !== item && objectPlans(other).some(({ changes }) => changes.some(definesRefused)),
  );
}

export async function preview(
  davit: DavitClient,
  sources: StackSource[],
  given: Map<string, string>,
): Promise<Preview> {
  const stacks = await pMap(sources, (source) => openStack(davit, source, given), { concurrency: 1 });
  const connections = stacks.flatMap(({ contents }) => contents.connections);
  const planned = () => stacks.flatMap(({ items }) => [...items.values()]);
  const plan = (stack: StackPreview, resource: Declared, provisional?: boolean) =>
    planDeclared(davit, resource, { valueFor: (late) => stack.valueFor(late), connections, provisional });

  for (const stack of stacks) {
    for (let next = stack.next(); next.length > 0; next = stack.next()) {
      const items = await pMap(next, (resource) => plan(stack, resource), { concurrency });
      for (const item of items) stack.items.set(item.path, item);
    }
  }

  async function afterPrerequisite(stack: StackPreview, resource: Declared): Promise<Item> {
    const first = stack.items.get(resource.path) as Item;
    const prerequisite = prerequisiteOf(first, planned());
    if (!prerequisite) return first;
    const item = await plan(stack, resource, true);
    if (!prerequisiteOf(item, planned())) return item;
    return {
      ...item,
      members: undefined,
      ...notCheckable(item.name, `${prerequisite.path} has to be deployed first.`),
    };
  }

  const result: Preview = { items: [], warnings: [] };
  for (const stack of stacks) {
    const { declared, removed } = stack.contents;
    const items = await pMap(declared, (resource) => afterPrerequisite(stack, resource), { concurrency });
    const takers = takersAmong(items);
    const ending = removed.filter(
      (one) => !one.deployed.objects.some(({ id }) => takers(one, one.deployed.connection, id)),
    );
    const alsoDeleted = ending.map(({ name }) => name);
    const removals = await pMap(removed, (resource) => planRemoved(davit, resource, alsoDeleted), { concurrency });
    result.items.push(...items, ...removals.map((item) => withTakeOvers(item, takers)));
    result.warnings.push(...stack.warnings, ...items.flatMap((item) => moveWarnings(item, takers)));
    result.warnings.push(...unseenTakeOvers(items, removals));
  }
  const unused = [...given.keys()].filter((name) => !stacks.some(({ family }) => family.values.used.has(name)));
  if (unused.length > 0) result.warnings.push(`--parameter: no Davit resource uses ${someOf(unused)}.`);
  return result;
}

function unseenTakeOvers(items: Item[], removals: Item[]): string[] {
  const unseen = items.filter(({ unchecked, fate }) => unchecked && fate === 'added').map(({ path }) => path);
  if (unseen.length === 0 || removals.length === 0) return [];
  return [`If ${someOf(unseen)} declares an object that is shown as deleted, it takes that object over instead.`];
}
