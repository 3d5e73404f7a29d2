// What an operation leaves of a group: its members, and their health summed up.
import { count } from '../../model/errors.ts';
import { type Health, healthStates } from '../../model/health.ts';
import type { OperationRecord, ResourceRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { membersWithRecords, storedMembers } from '../revisions/members.ts';

/** A member is dropped only once its delete has succeeded, as an apply of it may still be under way otherwise. */
export async function membersAfter(store: Store, { id, plan = '', result }: OperationRecord, group: ResourceRecord) {
  const { changes, members: planned = [] } = await store.plan(plan);
  const done = new Set(changes.flatMap((change) => (change.status === 'succeeded' ? change.id : [])));
  const declared = new Map(planned.filter(({ removed }) => !removed).map((member) => [member.name, member]));
  const members = (await storedMembers(store, group))
    .filter(({ name, removed }) => !removed || !done.has(name))
    .map((member) => {
      const isApplied = result?.status === 'succeeded' && done.has(member.name);
      return isApplied ? { ...member, protect: declared.get(member.name)?.protect } : member;
    });
  return { members: await store.blobs.put(id, members), objectCount: members.length };
}

export async function healthOfMembers(store: Store, group: ResourceRecord): Promise<Omit<Health, 'checkedAt'>> {
  const unapplied = {
    state: group.status === 'failed' ? 'degraded' : 'progressing',
    reason: 'it has not been applied',
  } as const;
  const [worst, ...others] = (await membersWithRecords(store, group))
    .filter(({ member, record }) => record || !member.removed)
    .map(({ member, record }) => ({ name: member.name, ...(record?.health ?? unapplied) }))
    .filter(({ state }) => state !== 'healthy')
    .sort((a, b) => healthStates.indexOf(b.state) - healthStates.indexOf(a.state));
  if (!worst) return { state: 'healthy', reason: null };
  const more = others.length > 0 ? ` (and ${count(others.length, 'more member')})` : '';
  return { state: worst.state, reason: `${worst.name}: ${worst.reason}${more}` };
}
