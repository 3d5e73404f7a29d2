// CloudFormation creates and updates before it deletes. So by the time that a renamed resource is deleted, its successor
// has taken the objects, though today's plan of that deletion still finds them to be its own.
import type { Change, Operation } from '../../shared/model/operation.ts';
import { connectionOf, type Item, mapObjectPlans, objectPlans, withChanges } from './item.ts';

/** Gives the item of the same stack that takes an object over. */
type Takers = (from: { stackId: string }, connection: string | undefined, id: string) => Item | undefined;

export function takersAmong(items: Item[]): Takers {
  const takers = new Map<string, { item: Item; connection?: string }[]>();
  for (const item of items) {
    for (const plan of objectPlans(item)) {
      for (const { id } of plan.changes.filter(({ action }) => ['adopt', 'replace', 'create'].includes(action))) {
        const key = `${item.stackId} ${id}`;
        takers.set(key, [...(takers.get(key) ?? []), { item, connection: connectionOf(item, plan) }]);
      }
    }
  }
  return ({ stackId }, connection, id) =>
    takers.get(`${stackId} ${id}`)?.find((one) => !one.connection || !connection || one.connection === connection)
      ?.item;
}

function afterTakeOvers(plan: Operation, takerOf: (id: string) => Item | undefined): Operation {
  function released({ id, cascade = [] }: Change): Change | undefined {
    const taker = takerOf(id);
    if (taker) return { id, action: 'release', fields: [], note: `${taker.path} takes it over.` };
    const inside = cascade.find(takerOf);
    const note = `Deleting it would take along ${inside}, which ${takerOf(inside ?? '')?.path} takes over.`;
    return inside ? { id, action: 'release', fields: [], note } : undefined;
  }
  const taken = plan.changes.filter(({ id }) => takerOf(id));
  if (taken.length === 0) return plan;
  const changes = plan.changes.map((change) => released(change) ?? change);
  const warnings = plan.warnings.filter((warning) => !taken.some(({ id }) => warning.startsWith(`${id} is released`)));
  // A chart's delete hooks run only if its own objects go. What it shares with other releases never does.
  const hooks = taken.some(({ action }) => action === 'delete') ? undefined : plan.hooks;
  return { ...withChanges(plan, changes), warnings, hooks };
}

/** Corrects the plan of a removed resource. */
export const withTakeOvers = (item: Item, takers: Takers): Item =>
  mapObjectPlans(item, (plan) => afterTakeOvers(plan, (id) => takers(item, connectionOf(item, plan), id)));

/** Two resources that both stay are updated in no fixed order, so an object that moves between them may be deleted. */
export function moveWarnings(item: Item, takers: Takers): string[] {
  return objectPlans(item).flatMap((plan) =>
    plan.changes.flatMap(({ id, action }) => {
      const taker = action === 'delete' && takers(item, connectionOf(item, plan), id);
      if (!taker || taker === item) return [];
      const cause = `${id} moves from ${item.path} to ${taker.path}, and may be deleted on the way.`;
      return `${cause} Declare it in both for one deployment, and then drop it from the first.`;
    }),
  );
}
