// How the members in a group's operation are named and gathered.

import { printable } from '../../../shared/display/printable.ts';
import { splitMemberName } from '../../../shared/model/names.ts';
import type { Change, Operation } from '../../../shared/model/operation.ts';

/** The members' own operations, by member's name. A text says why one could not be fetched. */
export type MemberOperations = Map<string, Operation | string>;

export interface Member extends Change {
  key: string;
  connection: string;
}

export function membersOf(changes: Change[]): Member[] {
  return changes.map((change) => {
    const { key = change.id, connection = '' } = splitMemberName(change.id) ?? {};
    return { ...change, key, connection };
  });
}

export function ownOperation({ id }: Member, operations: MemberOperations): Operation | undefined {
  const own = operations.get(id);
  return typeof own === 'object' ? own : undefined;
}

export type Some<Item> = [Item, ...Item[]];

/** Puts together the items that have the same label, in the order in which each label first appears. */
export function gather<Item>(items: Item[], labelOf: (item: Item) => string): Some<Item>[] {
  const lists = new Map<string, Some<Item>>();
  for (const item of items) {
    const label = labelOf(item);
    const list = lists.get(label);
    if (list) list.push(item);
    else lists.set(label, [item]);
  }
  return [...lists.values()];
}

/** Up to this many connections are easier to read by name than as "all but". */
const namedConnections = 5;

/** Gives `staging, prod`, or `all 40 connections but staging`. `all` are the members with the same key as `some`. */
export function nameConnections(some: Some<Member>, all: Member[]): string {
  const named = new Set(some.map(({ connection }) => connection));
  const others = all.map(({ connection }) => connection).filter((connection) => !named.has(connection));
  const listed = named.size <= namedConnections || named.size <= others.length;
  const exceptions = others.length > 0 ? ` but ${others.join(', ')}` : '';
  return printable(listed ? [...named].join(', ') : `all ${all.length} connections${exceptions}`);
}

export function nameMembers(some: Some<Member>, all: Member[]): string {
  return `${printable(some[0].key)} on ${nameConnections(some, all)}`;
}
