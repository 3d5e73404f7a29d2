// Which members a group has, and in which order they run. Every function here is pure.
import { memberName } from '../names.ts';
import type { ChangeAction } from '../operation.ts';
import type { ResourceType } from '../resource-type.ts';
import { isOutputReference, placeholdersOf } from './fill.ts';
import type { GroupProperties } from './schema.ts';

/** One key of a group on one connection. */
export interface Member {
  name: string;
  key: string;
  connection: string;
  type: string;
  /** The index of its wave in the rollout. */
  wave: number;
  /** The names of the members that are applied before this one, and deleted after it. */
  dependsOn: string[];
  /** The member's own option. The group has to remember it for when the member is no longer declared. */
  protect?: boolean;
  /** The group no longer declares the member. */
  removed?: boolean;
}

/** The objects that go from one member to another, by key. */
export type Moves = Record<string, { from: string; to: string }>;

export interface PlannedMember extends Member {
  action: ChangeAction;
  /** The option `only` leaves the member out. */
  leftOut?: boolean;
  /** The ID of the member's own plan, if that succeeded. */
  plan?: string;
  /** The outputs that the member uses, as `KEY.NAME`, each with the name of the member that gives it. */
  sources?: Record<string, string>;
  /** Those of them that were known to the plan. */
  inputs?: Record<string, string>;
  /** The member is planned again when its turn comes, as an output was unknown or its plan could not be made yet. */
  deferred?: boolean;
  /** What the member depends on changes first, so that the target's refusal of its plan proves nothing. */
  provisional?: boolean;
  moves?: Moves;
}

/** Sorts so that each item comes after those that it names. What is in a cycle, or behind one, is `stuck`. */
export function sortByDependency<Item>(items: Map<string, Item>, after: (item: Item) => string[]) {
  const unmet = new Map([...items].map(([name, item]) => [name, new Set(after(item).filter((one) => items.has(one)))]));
  const dependents = dependentsOf(unmet);
  const order = [...unmet].flatMap(([name, names]) => (names.size === 0 ? name : []));
  for (const name of order) {
    for (const dependent of dependents.get(name) ?? []) {
      const names = unmet.get(dependent);
      if (names?.delete(name) && names.size === 0) order.push(dependent);
    }
  }
  const stuck = new Map([...unmet].filter(([, names]) => names.size > 0));
  return { sorted: order.map((name) => items.get(name) as Item), stuck };
}

export function dependentsOf(dependencies: Iterable<[string, Iterable<string>]>): Map<string, string[]> {
  const dependents = new Map<string, string[]>();
  for (const [name, names] of dependencies) {
    for (const other of names) {
      if (!dependents.has(other)) dependents.set(other, []);
      dependents.get(other)?.push(name);
    }
  }
  return dependents;
}

export const wavesOf = ({ rollout }: GroupProperties, connection: string): string[][] => rollout ?? [[connection]];

/** One key's dependencies, and the outputs that it uses. */
export interface Needs {
  key: string;
  after: string[];
  references: string[];
}

export const keyIn = (reference: string): string => reference.slice(0, reference.indexOf('.'));

export function needsOf(key: string, dependsOn: string[] = [], placeholders: string[]): Needs {
  const references = placeholders.filter(isOutputReference);
  return { key, references, after: [...new Set([...dependsOn, ...references.map(keyIn)])] };
}

export function needsOfAll(types: ResourceType[], { resources }: GroupProperties): Map<string, Needs> {
  return new Map(
    Object.entries(resources).map(([key, one]) => [key, needsOf(key, one.dependsOn, placeholdersOf(types, one))]),
  );
}

export type DeclaredMember = Member & { sources: Record<string, string> };

/**
 * The members by wave, each after its dependencies. A member with a connection of its own runs in that connection's
 * wave, or if the rollout lacks it, as early as its dependencies allow.
 */
export function membersOf(
  group: { name: string; connection: string },
  properties: GroupProperties,
  needs: Map<string, Needs>,
): DeclaredMember[] {
  const waveOf = new Map(wavesOf(properties, group.connection).flatMap((wave, at) => wave.map((one) => [one, at])));
  const byKey = new Map<string, Map<string, DeclaredMember>>();

  function instancesOf(key: string, connection: string): DeclaredMember[] {
    const all = byKey.get(key);
    const beside = all?.get(connection);
    return beside ? [beside] : [...(all?.values() ?? [])];
  }

  for (const { key, after, references } of sortByDependency(needs, (one) => one.after).sorted) {
    const { type = '', connection: own, options } = properties.resources[key] ?? {};
    const instances = (own ? [own] : [...waveOf.keys()]).map((connection): [string, DeclaredMember] => {
      const before = after.flatMap((other) => instancesOf(other, connection));
      const wave = waveOf.get(connection) ?? Math.max(0, ...before.map((other) => other.wave));
      const sources = references.map((one) => [one, instancesOf(keyIn(one), connection)[0]?.name ?? '']);
      const place = { name: memberName(group.name, connection, key), key, connection, type, wave };
      const dependsOn = before.map(({ name }) => name);
      return [connection, { ...place, dependsOn, protect: options?.protect, sources: Object.fromEntries(sources) }];
    });
    byKey.set(key, new Map(instances));
  }
  return [...byKey.values()].flatMap((instances) => [...instances.values()]).sort((a, b) => a.wave - b.wave);
}

export const declaredTwice = (id: string, one: Member, other: Member): string =>
  `properties.resources.${other.key}: declares ${id} on ${other.connection}, and so does properties.resources.${one.key}${one.connection === other.connection ? '' : ` on ${one.connection}, which is the same target`}. Remove one.`;
