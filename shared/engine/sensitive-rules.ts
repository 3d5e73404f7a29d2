// Which rules of the option `sensitive` hold: for an operation, and for what was stored before the option was set.
import type { GroupProperties } from '../model/group/schema.ts';
import { isGroup } from '../model/group/type.ts';
import { rulesNotIn, type SensitiveRule, united } from '../model/sensitive-fields/rules.ts';
import type { OperationRecord, Request, ResourceRecord } from '../store/records.ts';
import type { Store } from '../store/store.ts';

/**
 * The stored rules hold beside the request's, so that a plan cannot reveal a value by dropping its rule. A rollback
 * meets the values of another revision, so the rules that have been dropped hold for it too.
 */
export function rulesInForce(
  { request, rollback, restores }: OperationRecord,
  resource?: ResourceRecord,
): SensitiveRule[] {
  const goesBack = rollback || restores !== undefined || request.member?.restoring;
  const dropped = goesBack ? resource?.onceSensitive : undefined;
  return united(request.options.sensitive, request.earlier?.sensitive, resource?.options.sensitive, dropped) ?? [];
}

/** As many as the option may have. The oldest go first, like the revisions that they mask. */
const mostDropped = 100;

/** The resource's `onceSensitive`, with the rules that this request drops. */
export function droppedRules(
  { options, onceSensitive }: ResourceRecord,
  request: Request,
): SensitiveRule[] | undefined {
  const dropped = rulesNotIn(request.options.sensitive, united(onceSensitive, options.sensitive));
  return dropped.length > 0 ? dropped.slice(-mostDropped) : undefined;
}

/** The rules that mask a resource's properties today. A group's include those of its members. */
export async function todaysRules(store: Store, resource: ResourceRecord): Promise<SensitiveRule[]> {
  const revisions = isGroup(resource) ? new Set([resource.revision, resource.lastGood?.revision]) : [];
  const groups = await Promise.all([...revisions].flatMap((id) => (id ? store.blobs.get(id) : [])));
  const members = groups.flatMap(({ properties }) => Object.values((properties as GroupProperties).resources));
  return united(resource.options.sensitive, ...members.map(({ options }) => options?.sensitive)) ?? [];
}
