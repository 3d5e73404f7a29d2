import type { Member } from '../../model/group/members.ts';
import type { ResourceRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';

/** Every member that a group may have written, in the order of its rollout. */
export async function storedMembers(store: Store, group: ResourceRecord | undefined): Promise<Member[]> {
  return group?.members ? store.blobs.get(group.members) : [];
}

/** The stored members, each with its resource if that exists. */
export async function membersWithRecords(store: Store, group: ResourceRecord | undefined) {
  const members = await storedMembers(store, group);
  const recordOf = await store.resources.getMany(members.map(({ name }) => name));
  return members.map((member) => ({ member, record: recordOf(member.name).value }));
}
