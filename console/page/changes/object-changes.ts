import { useMemo } from 'react';
import type { Operation } from '../../../shared/model/operation.ts';
import { type Reading, useMemberOperations } from '../queries.ts';
import type { ObjectChange } from './entries.ts';

interface ObjectChanges {
  changes: ObjectChange[];
  /** For a group: the operations of its members that change something. */
  members: Operation[];
}

/** An operation's changes to objects. A group's operation has only members, so theirs are read. */
export function useObjectChanges(operation: Operation): Reading<ObjectChanges> {
  const reading = useMemberOperations(operation);
  const { ofGroup, changes } = operation;
  const data = useMemo(() => {
    if (!ofGroup) return { changes, members: [] };
    const members = reading.data;
    const withMember = (own: Operation) =>
      own.changes.flatMap((change) => (change.action === 'unchanged' ? [] : { ...change, member: own.resource }));
    return members && { changes: members.flatMap(withMember), members };
  }, [ofGroup, changes, reading.data]);
  return { ...reading, data };
}
