import { DavitError } from '../../model/errors.ts';
import { storable } from '../../model/options.ts';
import type { Inventory, OperationRecord, ReleaseRecord, ResourceRecord } from '../../store/records.ts';
import type { Expanded } from '../revisions/expand.ts';
import { saveInventory } from '../revisions/inventory.ts';
import { withRevision } from '../revisions/kept.ts';
import { withSafeguards } from '../revisions/safeguards.ts';
import { droppedRules } from '../sensitive-rules.ts';
import { type Services, timestamp } from '../services.ts';
import type { Session } from '../step/session.ts';
import { suspendedError, suspensionOf } from '../suspension.ts';
import { namespacesOf } from './cascades.ts';
import { movesToOf } from './diff-removed.ts';
import { releaseFormerTarget, type TargetCheck, withEvidence } from './target.ts';

/** Saves the intent: the revision, the target, and every object that the run may touch. */
export async function commit(
  session: Session,
  { revision, objects }: Expanded,
  removed: Inventory,
  { target, moved }: TargetCheck,
  release?: ReleaseRecord,
) {
  const { services, operation, resource } = session;
  const { store } = services;
  const { id, request, policy } = operation;
  if (!resource) return;

  const inventory: Inventory = [
    ...objects.map((object) => ({ id: object.id, wave: object.wave, stage: object.stage })),
    ...removed.map((entry) => ({
      ...entry,
      leftFrom: entry.leftFrom ?? resource.revision,
      movesTo: movesToOf(session, entry),
    })),
  ];
  const ids = inventory.map((entry) => entry.id);
  if (moved) await releaseFormerTarget(session, resource, ids);
  if (target && revision) await store.targets.noteReached(request.connection, target.key);
  const located = target && { target: revision ? await withEvidence(session, target, ids) : target };
  const intent = revision && {
    ...(await withRevision(services, operation, resource, revision)),
    source: request.goal.kind === 'declare' ? request.goal.source : undefined,
    options: withSafeguards(storable(request.options), request.earlier),
    onceSensitive: droppedRules(resource, request),
    namespaces: namespacesOf(session, ids),
    inventory: await saveInventory(store, id, resource, inventory),
    objectCount: inventory.length,
    release,
    tookObjects:
      resource.tookObjects || Object.values(session.moves).some(({ to }) => to === session.name) || undefined,
    manager: policy.manager ?? resource.manager,
  };
  await saveIntent(services, operation, { ...located, ...intent });
}

/** From here on the operation may write. */
export async function saveIntent(services: Services, operation: OperationRecord, intent: Partial<ResourceRecord>) {
  const { id, resource } = operation;
  const updatedAt = timestamp(services.clock.now());
  await services.store.resources.change(resource, (current) => {
    if (current?.lock?.operation !== id) throw new DavitError('ResourceConflict', `${id} no longer holds the lock.`);
    checkNotSuspended(services, operation, current);
    return { ...current, ...intent, lock: { ...current.lock, committed: true }, updatedAt };
  });
}

/** A suspension that comes while an operation is still planning stops it, unless its caller must not get stuck. */
function checkNotSuspended(services: Services, operation: OperationRecord, resource: ResourceRecord | undefined): void {
  const { request, policy } = operation;
  if (resource?.lock?.committed || request.options.ignoreSuspension || policy.whenGuarded === 'skip') return;
  const suspension = suspensionOf(services, resource);
  if (suspension) throw suspendedError(operation.resource, suspension);
}
