// Who holds an object, and what each event does to its claims. Every function here is pure.
import { DavitError } from '../../model/errors.ts';
import type { Options } from '../../model/options.ts';
import type { Absent, Desired, Present, Written } from '../../model/remote-object.ts';
import { providerIdOf } from '../../store/objects.ts';
import type { Claim, ObjectRecord, ResourceRecord } from '../../store/records.ts';

type MaybeRecord = ObjectRecord | undefined;

/** The newest claim holds the object, and only its resource writes to it. */
export const holderOf = (record: MaybeRecord): string | undefined => record?.claims.at(-1)?.resource;

export const claimOf = (record: MaybeRecord, resource: string): Claim | undefined =>
  record?.claims.find((claim) => claim.resource === resource);

export const otherClaims = (record: MaybeRecord, resource: string): Claim[] =>
  record?.claims.filter((claim) => claim.resource !== resource) ?? [];

/** Whether the resource made the object in an operation that has not succeeded, and none has since. */
export const madeSinceSuccess = (record: MaybeRecord, resource: ResourceRecord | undefined): boolean =>
  claimOf(record, resource?.name ?? '')?.madeAfter === (resource?.lastGood?.operation ?? '');

/** Whether the live object is the recorded one. The mark counts only until the UID is known, since marks get copied. */
export function isRecorded(record: MaybeRecord, live: Absent | Present): boolean {
  if (!record || live.state === 'absent') return false;
  return record.uid === undefined ? record.mark === live.mark : record.uid === live.uid;
}

/** A resource that declares an object, and what it may do to get it. */
export interface Claimant {
  resource: string;
  sharesWith?: string;
  /** The member of the same group that the object moves from. Its claim ends when this one begins. */
  succeeds?: string;
  adopt?: boolean;
  /** An import may take an object that no resource claims, even without `adopt`. */
  importing?: boolean;
  builtIn?: boolean;
  shared?: Desired['shared'];
  generated?: boolean;
  /** The resource's last successful operation. */
  lastGood?: string;
}

/**
 * How a resource stands to an object that it declares. Throws if the object is someone else's.
 * - `holds`: the resource may write.
 * - `takes`: the resource may write, by taking the object from another resource or from outside.
 * - `follows`: the resource has a claim, but a newer claim holds the object.
 */
export function ownership(id: string, record: MaybeRecord, live: Absent | Present, claimant: Claimant) {
  const { resource, sharesWith, adopt, importing, builtIn, shared } = claimant;
  const refuse = (cause: string) =>
    new DavitError('AlreadyExists', `${cause} Set adopt (--adopt) to take it over, or leave it out.`);
  const holder = holderOf(record);
  const isStranger = live.state === 'present' && !live.terminating && !isRecorded(record, live);
  if (claimant.generated && (isStranger || (holder !== undefined && !claimOf(record, resource)))) {
    const advice =
      'Change generateName to get a new name, or declare this name and set adopt (--adopt) to take it over.';
    throw new DavitError('AlreadyExists', `${id} has the generated name, but ${resource} did not make it. ${advice}`);
  }
  if (holder !== undefined && holder !== resource) {
    const isFree = claimOf(record, holder)?.shared;
    if (shared && holder === claimant.succeeds) return 'takes';
    if (shared) return isFree && (shared === 'renew' || live.state === 'absent') ? 'takes' : 'follows';
    if (adopt || isFree) return 'takes';
    if (claimOf(record, resource)) return 'follows';
    if (builtIn || (sharesWith !== undefined && claimOf(record, holder)?.sharesWith === sharesWith)) return 'takes';
    throw refuse(`${providerIdOf(id, record)} is held by the resource ${holder}.`);
  }
  if (live.state === 'absent' || live.terminating || isRecorded(record, live)) return 'holds';
  if (adopt || importing || builtIn || shared) return 'takes';
  throw refuse(
    `${id} ${record?.uid ? 'was deleted and made again by someone else' : 'exists already, and Davit does not manage it'}.`,
  );
}

/** The record just before the claimant writes to the object. `newMark` is used unless the object has a mark of ours. */
export function withClaim(
  record: MaybeRecord,
  live: Absent | Present,
  claimant: Claimant,
  newMark: string,
): ObjectRecord {
  const { resource, sharesWith, importing, lastGood = '' } = claimant;
  // A shared object has the origin of a built-in one, as neither is ever deleted.
  const shared = claimant.shared && true;
  const builtIn = claimant.builtIn || shared;
  const others = otherClaims(record, resource).filter((claim) => claim.resource !== claimant.succeeds);
  const heldBy = (claim: Claim) => [...others, { ...claim, shared }];

  if (record && live.state === 'present' && isRecorded(record, live)) {
    const { mark, outputs, providerState, cordoned } = record;
    const origin = shared ? 'built-in' : importing && record.origin === 'adopted' ? 'imported' : record.origin;
    const claims = heldBy(claimOf(record, resource) ?? { resource, sharesWith });
    return { claims, origin, mark, uid: live.uid, outputs, providerState, cordoned };
  }
  if (live.state === 'present') {
    const origin = builtIn ? 'built-in' : importing ? 'imported' : 'adopted';
    return { claims: heldBy({ resource, sharesWith }), origin, mark: newMark, uid: live.uid, outputs: {} };
  }

  // An earlier create may still land, and must then be recognised by its mark.
  const unanswered = record?.uid === undefined ? record : undefined;
  // Replacing an adopted object does not make it ours to delete.
  const stillAdopted = record?.deletedForReplacement && record.origin === 'adopted';
  return {
    claims: heldBy({ resource, sharesWith, madeAfter: lastGood }),
    origin: builtIn ? 'built-in' : stillAdopted ? 'adopted' : 'created',
    mark: unanswered?.mark ?? newMark,
    outputs: {},
    providerState: unanswered?.providerState,
    deletedForReplacement: record?.deletedForReplacement,
  };
}

/** The record once the object is known to have the content with this digest. */
export function withContent(
  record: ObjectRecord,
  written: Partial<Omit<Written, 'state'>>,
  digest?: string,
): ObjectRecord {
  const { uid, version, outputs = record.outputs, providerState } = written;
  const settled = { attemptedAt: undefined, deletedForReplacement: undefined, cordoned: undefined, busy: undefined };
  return { ...record, ...settled, uid, digest, version, outputs, providerState };
}

/** The record goes with its last claim. */
export function withoutClaim(record: MaybeRecord, resource: string): MaybeRecord {
  if (!record || !claimOf(record, resource)) return record;
  const claims = otherClaims(record, resource);
  return claims.length > 0 ? { ...record, claims, busy: undefined } : undefined;
}

/** A resource that no longer wants an object. */
interface Release extends Pick<Options, 'deletionPolicy'> {
  resource: ResourceRecord | undefined;
  /** The resource is only forgotten, as by `delete --retain`. */
  forgetting?: boolean;
  /** The operation takes back what a failed apply did. */
  reverting?: boolean;
}

/** Why the object outlives its last claim, if it does. */
export function reasonToKeep(record: ObjectRecord, { resource, deletionPolicy, forgetting, reverting }: Release) {
  if (forgetting) return 'It is only forgotten.';
  if (record.claims.some(({ shared }) => shared)) return 'Other releases may need it.';
  if (record.origin === 'built-in') return 'It is built in.';
  if (record.origin === 'imported' && !resource?.lastGood) return 'Its import did not succeed.';
  // A rollback undoes the failed apply whatever the policy: what the apply made goes, and what it found stays.
  const undoing = reverting && (record.origin === 'adopted' || madeSinceSuccess(record, resource));
  const policy = undoing ? undefined : deletionPolicy;
  if (policy === 'retain') return 'deletionPolicy is retain.';
  if (record.origin === 'adopted' && policy !== 'delete') return 'It was adopted from outside Davit.';
  return undefined;
}
