import { membersWithRecords } from '../../shared/engine/revisions/members.ts';
import type { Services } from '../../shared/engine/services.ts';
import type { GroupMember, Resource, ResourceSummary } from '../../shared/model/resource.ts';
import type { ResourceRecord } from '../../shared/store/records.ts';

const unapplied = {
  status: null,
  objectCount: 0,
  operation: null,
  drift: null,
  health: { state: 'unknown', reason: 'It has not been applied.', checkedAt: null },
  chart: undefined,
} as const;

/** What a group shows in place of objects. */
export async function showMembers(
  { store }: Services,
  group: ResourceRecord,
  summaryOf: (member: ResourceRecord) => ResourceSummary,
): Promise<Pick<Resource, 'members' | 'outputs'>> {
  const all = await membersWithRecords(store, group);
  const members = all.map(({ member: { name, key, type, connection, wave, removed = false }, record }): GroupMember => {
    const { status, objectCount, operation, drift, health, chart } = record ? summaryOf(record) : unapplied;
    return {
      name,
      key,
      type,
      connection,
      wave: wave + 1,
      removed,
      status,
      objectCount,
      operation,
      drift,
      health,
      chart,
    };
  });
  const outputs = all.flatMap(({ record }) =>
    record?.requestedOutputs ? [[record.name, record.requestedOutputs]] : [],
  );
  return { members, outputs: Object.fromEntries(outputs) };
}
