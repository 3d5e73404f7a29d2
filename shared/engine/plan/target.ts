import pMap from 'p-map';
import { count, DavitError, hasCode } from '../../model/errors.ts';
import { isSameJson } from '../../model/json.ts';
import { compareTargets, describeTarget, isRebuilt, type Target } from '../../model/target.ts';
import { providerIdOf } from '../../store/objects.ts';
import type { Inventory, ObjectRecord, RecordedTarget, ResourceRecord } from '../../store/records.ts';
import { targetKey } from '../../store/targets.ts';
import { claimOf, withoutClaim } from '../ownership/claims.ts';
import { withSafeguards } from '../revisions/safeguards.ts';
import { concurrency } from '../step/in-parallel.ts';
import { readLive } from '../step/live.ts';
import type { Session } from '../step/session.ts';

export interface TargetCheck {
  /** Absent while the identity is unknown, and for a resource that is only forgotten. */
  target?: RecordedTarget;
  /** The resource starts afresh on the target, and gives up its claims on the former one. */
  moved?: boolean;
}

type Claimed = [id: string, record: ObjectRecord][];

/**
 * Decides what the target that the connection now reaches means for the operation, and points the session at it.
 * Gives nothing if the operation is to succeed without touching anything.
 */
export async function checkTarget(session: Session, inventory: Inventory): Promise<TargetCheck | undefined> {
  if (session.forgetting) return {};
  const { provider } = session.type;
  const ids = inventory.map(({ id }) => id);
  session.expectedIds = ids;
  const reached = await provider.target(await session.client(), ids);
  const { store, clock } = session.services;
  await store.targets.noteContact(session.operation.request.connection, clock.now());
  const check = await compareWithRecord(session, ids, { ...reached, key: targetKey(provider.name, reached) });
  const key = check?.target?.key;
  if (key && key !== session.resource?.target?.key) session.objects = store.objects(key);
  return check;
}

async function compareWithRecord(
  session: Session,
  ids: string[],
  reached: RecordedTarget,
): Promise<TargetCheck | undefined> {
  const { resource } = session;
  if (!resource?.revision) return { target: reached };
  const recorded = resource.target;
  const comparison = recorded ? compareTargets(recorded, reached) : 'unknown';
  if (comparison === 'same') return { target: await updateRecordedTarget(session, resource, reached) };

  const recordOf = await session.objects.getMany(ids);
  const claimed = ids.flatMap((id): Claimed => {
    const record = recordOf(id).value;
    return record && claimOf(record, resource.name) ? [[id, record]] : [];
  });
  if (await findsRecordedObject(session, claimed))
    return { target: await updateRecordedTarget(session, resource, reached) };
  if (claimed.length === 0) return { target: reached, moved: true };
  if (recorded && comparison === 'different') return decideChanged(session, recorded, reached, claimed);

  session.warn(
    `Davit cannot tell whether ${describeTarget(reached)} is the target that ${resource.name} was applied to: none of its objects is there, and there is no identity to compare. It goes on as if it were.`,
  );
  return { target: recorded };
}

/** A UID is unique, so one recorded object proves the target. An ID that a server picks counts only with its mark. */
async function findsRecordedObject(session: Session, claimed: Claimed): Promise<boolean> {
  const isThere = async ([id, record]: Claimed[number]) => {
    // What the connection may not read is no evidence either way. Planning that object reports the refusal.
    const live = await readLive(session, id, record).catch((error) => {
      if (hasCode(error, 'AccessDenied', 'InvalidRequest')) return undefined;
      throw error;
    });
    if (live?.state !== 'present') return false;
    return record.uid === undefined || record.assigned ? live.mark === record.mark : live.uid === record.uid;
  };
  for (let start = 0; start < claimed.length; start += concurrency) {
    if ((await Promise.all(claimed.slice(start, start + concurrency).map(isThere))).includes(true)) return true;
  }
  return false;
}

/** Brings the record up to date with what is now known of the same target. Its claims stay where they are. */
async function updateRecordedTarget(
  session: Session,
  resource: ResourceRecord,
  reached: RecordedTarget,
): Promise<RecordedTarget> {
  const { store } = session.services;
  const { name, connection, target: recorded } = resource;
  const key = !recorded || (reached.id && !recorded.id) ? reached.key : recorded.key;
  const target = { ...reached, id: reached.id ?? recorded?.id, key };
  if (isSameJson(target, recorded)) return target;

  if (key !== recorded?.key) await store.targets.merge(key, recorded?.key ?? connection);
  await store.resources.change(name, (current) =>
    current?.revision && current.target?.key === recorded?.key ? { ...current, target } : current,
  );
  return target;
}

async function decideChanged(
  session: Session,
  recorded: Target,
  reached: RecordedTarget,
  claimed: Claimed,
): Promise<TargetCheck | undefined> {
  const { name, operation } = session;
  const { connection, goal, options, earlier, undoing } = operation.request;
  const skips = operation.policy.whenGuarded === 'skip';
  const rebuilt = isRebuilt(recorded, reached);
  const change = rebuilt
    ? `The target of connection ${connection} was rebuilt: ${name} was applied to ${describeTarget(recorded)}, which is now ${describeTarget(reached)}.`
    : `${name} is on ${describeTarget(recorded)}, but connection ${connection} now reaches another target, ${describeTarget(reached)}.`;
  const refuse = (advice: string) => new DavitError('ResourceConflict', `${change} ${advice}`);
  const ids = claimed.map(([id, record]) => providerIdOf(id, record));

  if (goal.kind === 'remove') {
    if (!rebuilt && !skips) throw refuse('Point the connection back, or forget the resource with delete --retain.');
    // The guard refuses a protected resource, and only an operation that retains gets past it.
    if (!skips && withSafeguards(options, earlier).protect) return { target: reached, moved: true };
    if (rebuilt) session.warn(`${change} Its objects went with the old one, so Davit only forgets them.`);
    else warnOfLeftBehind(session, change, ids);
    await session.save({ request: { ...operation.request, goal: { kind: 'remove', retain: true } } });
    return {};
  }

  const unattended = operation.scheduled || operation.action === 'refresh';
  if (rebuilt && unattended) throw refuse(`Apply ${name} to make its objects anew.`);
  if (rebuilt) session.warn(`${change} Its objects are made anew.`);
  else if (options.retarget && !unattended) warnOfLeftBehind(session, change, ids);
  else if (undoing) {
    session.warn(`${change} The rollback changes nothing.`);
    return undefined;
  } else throw refuse('Point the connection back, or apply with retarget (--retarget) to move the resource.');
  return { target: reached, moved: true };
}

/** A warning has room for about ten IDs. */
function warnOfLeftBehind(session: Session, change: string, ids: string[]): void {
  const lead = `${change} Davit leaves ${count(ids.length, 'object')} behind, and no longer manages`;
  for (let start = 0; start < Math.min(ids.length, 200); start += 8) {
    session.warn(`${start === 0 ? lead : 'Also left behind'}: ${ids.slice(start, start + 8).join(', ')}.`);
  }
}

/** For a resource that moves. Its claims go before its record changes, so that none is left without a resource. */
export async function releaseFormerTarget(session: Session, resource: ResourceRecord, ids: string[]): Promise<void> {
  const objects = session.services.store.objectsOf(resource);
  const recordOf = await objects.getMany(ids);
  const release = (id: string) => objects.change(id, (record) => withoutClaim(record, resource.name), recordOf(id));
  await pMap(ids, release, { concurrency });
}

/** A target with no readable identity is known by objects in the resource's namespaces, which each revision may change. */
export async function withEvidence(session: Session, target: RecordedTarget, ids: string[]): Promise<RecordedTarget> {
  if (target.id) return target;
  const { evidence } = await session.type.provider.target(await session.client(), ids);
  if (!evidence && !target.authority) {
    session.warn(
      `Connection ${session.operation.request.connection} may not read the identity of ${target.address}, so Davit may not notice if it is pointed elsewhere.`,
    );
  }
  return { ...target, evidence: evidence ?? target.evidence };
}
