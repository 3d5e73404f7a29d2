import { DavitError } from '../model/errors.ts';
import type { Task } from '../model/plan.ts';
import type { Absent, Known, Present, Sought } from '../model/resource-type.ts';
import { providerIdOf } from '../store/objects.ts';
import type { Claim, ObjectRecord, ResourceRecord } from '../store/records.ts';

export function holderOf(record: ObjectRecord | undefined): string | undefined {
  return record?.claims.at(-1)?.resource;
}

export function claimOf(record: ObjectRecord | undefined, resource: string): Claim | undefined {
  return record?.claims.find((claim) => claim.resource === resource);
}

export function otherClaims(record: ObjectRecord | undefined, resource: string): Claim[] {
  return record?.claims.filter((claim) => claim.resource !== resource) ?? [];
}

/** Whether the resource made the object in an operation that has not succeeded, and none has since. */
export function madeSinceSuccess(record: ObjectRecord | undefined, resource: ResourceRecord | undefined): boolean {
  return claimOf(record, resource?.name ?? '')?.madeAfter === (resource?.lastGood?.operation ?? '');
}

/** The record goes with its last claim. */
export function withoutClaim(record: ObjectRecord | undefined, resource: string): ObjectRecord | undefined {
  if (!record || !claimOf(record, resource)) return record;
  const claims = otherClaims(record, resource);
  return claims.length > 0 ? { ...record, claims, busy: undefined } : undefined;
}

/** Whether the live object is the recorded one. The mark counts only until the UID is known, since marks get copied. */
export function isRecorded(record: ObjectRecord | undefined, live: Absent | Present): boolean {
  if (!record || live.state === 'absent') return false;
  return record.uid === undefined ? record.mark === live.mark : record.uid === live.uid;
}

export function soughtOf(id: string, record: ObjectRecord | undefined): Sought {
  return record ? knownOf(id, record) : { id };
}

export function knownOf(id: string, { mark, uid, origin, memo }: ObjectRecord): Known {
  return { id, mark, uid, foreign: origin !== 'created', memo };
}

export function knownForDeletion({ id, live }: Task, record: ObjectRecord): Known {
  const seen = live.state === 'present' ? live.deletionMemo : undefined;
  return { ...knownOf(id, record), ...(seen && { memo: { ...seen, ...record.memo } }) };
}

export interface Claimant {
  resource: string;
  stack?: string;
  adopt: boolean;
  /** It may take an object that no resource claims, even without `adopt`. */
  importing: boolean;
  builtIn: boolean;
}

/**
 * How a resource stands to an object that it declares.
 * - `holds`: it may write.
 * - `takes`: it may write, by taking the object from another resource or from outside.
 * - `follows`: it has a claim, but a newer one holds the object.
 */
export function standing(
  id: string,
  record: ObjectRecord | undefined,
  live: Absent | Present,
  { resource, stack, adopt, importing, builtIn }: Claimant,
): 'holds' | 'takes' | 'follows' {
  const holder = holderOf(record);
  if (holder !== undefined && holder !== resource) {
    if (adopt) return 'takes';
    if (claimOf(record, resource)) return 'follows';
    if (builtIn || (stack !== undefined && claimOf(record, holder)?.stack === stack)) return 'takes';
    throw new DavitError(
      'AlreadyExists',
      `${providerIdOf(id, record)} is held by the resource ${holder}. Set adopt (--adopt) to take it over, or leave it out.`,
    );
  }
  if (live.state === 'absent' || live.leaving || isRecorded(record, live)) return 'holds';
  if (adopt || importing || builtIn) return 'takes';
  const history = record?.uid
    ? 'was deleted and made again by someone else'
    : 'exists already, and Davit does not manage it';
  throw new DavitError('AlreadyExists', `${id} ${history}. Set adopt (--adopt) to take it over, or leave it out.`);
}
