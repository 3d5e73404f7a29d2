// What the members' plans show when they are laid side by side.

import { someOf } from '../../model/errors.ts';
import { holdsStandIn } from '../../model/group/fill.ts';
import {
  declaredTwice,
  type Member,
  type Moves,
  type PlannedMember,
  sortByDependency,
} from '../../model/group/members.ts';
import type { Options } from '../../model/options.ts';
import type { OperationRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';

/** What a group needs of one member's plan. The plan itself may be megabytes. */
export interface Findings {
  member: PlannedMember;
  target: string;
  /** The keys of the objects that the member declares for itself alone, and of those that it no longer declares. */
  declared: string[];
  dropped: string[];
  /** The keys of the objects that others may declare too, such as the CRDs in a chart's `crds/`. */
  shared: string[];
  /** The keys of the dropped objects that the plan deletes, and of those that it leaves running. */
  deleted: string[];
  kept: string[];
  /** The provider IDs and keys of the objects that the plan changes. */
  changed: string[];
  /** What each deletion takes along. */
  cascades: { id: string; cascade: string[] }[];
  definesKinds: boolean;
  /** Why the first object that could not be checked could not. */
  unchecked?: string;
  /** Whether the plan changes an option or runs a hook. */
  changesMore: boolean;
}

/** A plan that a guard refused has findings too. */
export async function findingsOf(
  store: Store,
  member: PlannedMember,
  operation?: OperationRecord,
): Promise<Findings | undefined> {
  if (!operation?.plan) return undefined;
  const {
    target = member.connection,
    tasks: all,
    changes,
    optionChanges = [],
    hooks = [],
  } = await store.plan(operation.plan);
  const tasks = all.filter((task) => !task.hooks);
  const changing = [...tasks, ...changes].filter(({ action }) => action !== 'unchanged');
  const unchecked = changes.find((change) => change.unchecked);
  return {
    member,
    target,
    declared: tasks.flatMap(({ id, digest, shared }) => (digest === undefined || shared ? [] : id)),
    dropped: tasks.flatMap(({ id, digest }) => (digest === undefined ? id : [])),
    shared: tasks.flatMap(({ id, digest, shared }) => (digest !== undefined && shared ? id : [])),
    deleted: tasks.flatMap(({ id, action, live }) => (action === 'delete' && live.state === 'present' ? id : [])),
    kept: tasks.flatMap(({ id, action, keep, shared }) => (action === 'release' && keep && !shared ? id : [])),
    changed: changing.map(({ id }) => id),
    cascades: changes.flatMap(({ id, cascade }) => (cascade ? { id, cascade } : [])),
    definesKinds: tasks.some(({ action, definesKinds }) => definesKinds && action !== 'unchanged'),
    unchecked: unchecked && `${unchecked.id}: ${unchecked.unchecked}`,
    changesMore: optionChanges.length + hooks.length > 0,
  };
}

/** The objects that two members declare, and those that go from one member to another, by the name of each. */
export function compareMembers(all: Findings[]): { problems: string[]; moves: Map<string, Moves> } {
  const declarers = new Map<string, Member>();
  const problems: string[] = [];
  for (const { member, target, declared } of all) {
    for (const id of declared.filter((one) => !holdsStandIn(one))) {
      const first = declarers.get(`${target} ${id}`);
      if (first) problems.push(declaredTwice(id, first, member));
      else declarers.set(`${target} ${id}`, member);
    }
  }

  const moves = new Map<string, Moves>();
  const sharers = new Map(all.flatMap(({ member, target, shared }) => shared.map((id) => [`${target} ${id}`, member])));
  for (const { member, target, dropped, deleted } of all) {
    // A member that shares an object has no claim while another holds it, so it has to take one that would be deleted.
    const doomed = new Set(deleted);
    for (const id of dropped) {
      const taker = declarers.get(`${target} ${id}`) ?? (doomed.has(id) ? sharers.get(`${target} ${id}`) : undefined);
      const [from, to] = [member.name, taker?.name];
      if (!to) continue;
      for (const name of [from, to]) moves.set(name, Object.assign(moves.get(name) ?? {}, { [id]: { from, to } }));
    }
  }
  return { problems, moves };
}

/**
 * The members whose deletion would take along what another removed member leaves running. Their own guards cannot
 * object: the other member's claims are ignored in the plan, and gone by the time of the deletion.
 */
export function lostThoughKept(all: Findings[], { allowDataLoss = false }: Options) {
  const removed = all.filter(({ member }) => member.removed && !member.leftOut);
  const keptKeys = new Set(removed.flatMap(({ target, kept }) => kept.map((id) => `${target} ${id}`)));
  const allowed = (id: string) => (typeof allowDataLoss === 'boolean' ? allowDataLoss : allowDataLoss.includes(id));
  return removed.flatMap(({ member, target, cascades }) =>
    cascades.flatMap(({ id, cascade }) => {
      const lost = allowed(id) ? [] : cascade.filter((one) => keptKeys.has(`${target} ${one}`) && !allowed(one));
      const cause = `Deleting ${id} would destroy ${someOf(lost)}, which another member leaves running.`;
      return lost.length > 0 ? { member: member.name, cause } : [];
    }),
  );
}

/**
 * The removed members, each after those that it depends on. A member whose objects another's deletion would take along,
 * as with a Namespace, depends on that other even if the group never said so.
 */
export function withContainers<Item extends Member>(removed: Item[], all: Findings[]): Item[] {
  const containers = new Map(
    all.flatMap(({ member, target, cascades }) =>
      cascades.flatMap(({ cascade }) => cascade).map((id) => [`${target} ${id}`, member.name]),
    ),
  );
  const inferred = new Map(
    all.map(({ member, target, dropped }) => [
      member.name,
      dropped.flatMap((id) => containers.get(`${target} ${id}`) ?? []).filter((name) => name !== member.name),
    ]),
  );
  const sorted = (members: Item[]) =>
    sortByDependency(new Map(members.map((member) => [member.name, member])), ({ dependsOn }) => dependsOn).sorted;
  const attempts = [
    removed.map((one) => ({ ...one, dependsOn: [...new Set([...one.dependsOn, ...(inferred.get(one.name) ?? [])])] })),
    removed,
  ];
  // Members that were removed by different revisions may depend on each other in a cycle.
  return (
    attempts.map(sorted).find(({ length }) => length === removed.length) ??
    removed.map((one) => ({ ...one, dependsOn: [] }))
  );
}
