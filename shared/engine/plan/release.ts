// For a chart: which render the operation applies, and which events that is for the release.
import { DavitError } from '../../model/errors.ts';
import { isSameJson } from '../../model/json.ts';
import type { ReleaseEvent, Render, Rendering } from '../../model/rendering.ts';
import { Masker } from '../../model/sensitive.ts';
import { sensitivePaths, subjectWithId } from '../../model/sensitive-fields/rules.ts';
import type { Inventory, ReleaseRecord, ResourceRecord, Revision } from '../../store/records.ts';
import type { Chosen } from '../revisions/expand.ts';
import { revisionsOf } from '../revisions/kept.ts';
import { resolverFor } from '../revisions/secrets.ts';
import { timestamp } from '../services.ts';
import { stale } from '../stale-plan.ts';
import type { Session } from '../step/session.ts';
import type { Neighbours } from './neighbours.ts';

export interface Release {
  render: Render;
  events: ReleaseEvent[];
  /** What the resource stores when the operation commits. */
  record: ReleaseRecord;
}

interface Situation {
  session: Session;
  rendering: Rendering<unknown, unknown>;
  inventory: Inventory;
  /** The resource that has the release now: this one, or the one that it is taken from. */
  holder: ResourceRecord | undefined;
  current: Revision | undefined;
}

/** Gives the revision with its render. `moved` says that the resource starts afresh on its target. */
export async function withRender(
  session: Session,
  neighbours: Neighbours,
  inventory: Inventory,
  chosen: Chosen,
  moved = false,
): Promise<{ chosen: Chosen; release?: Release }> {
  const { type, resource, services, name } = session;
  const { rendering } = type;
  if (!rendering) return { chosen };
  const id = rendering.releaseOf(chosen.content.properties, name);
  const holder = await holderOf(session, neighbours, id);
  const current = holder?.revision && (await services.store.blobs.get(holder.revision));
  session.masker = new Masker(current?.render?.secrets ?? []);

  const situation = { session, rendering, inventory, holder, current };
  const render = await renderOf(situation, chosen.content);
  session.masker = new Masker(render.secrets);
  const events = moved ? ['install' as const] : eventsOf(situation, render);
  if (events.length > 0 && holder === resource) await checkStillHeld(session, neighbours);

  const kept = holder === resource && !session.operation.request.options.adopt ? resource?.release?.since : undefined;
  const record = { id, since: kept ?? timestamp(services.clock.now()), chart: render.chart, pending: events };
  return { chosen: await saved(situation, chosen, render), release: { render, events, record } };
}

async function holderOf(session: Session, neighbours: Neighbours, id: string): Promise<ResourceRecord | undefined> {
  const { resource, name, operation } = session;
  if (resource?.release?.id === id) return resource;
  if (resource?.release && resource.lastGood) {
    const advice = resource.manager ? `Give it another ${resource.manager.entryKind}.` : 'Use another resource for it.';
    const cause = `${name} is the release ${resource.release.id}, and cannot become ${id}.`;
    throw new DavitError('NotUpdatable', `${cause} ${advice}`);
  }
  const [other] = await neighbours.withRelease(id);
  const manager = operation.policy.manager ?? resource?.manager;
  if (!other || operation.request.options.adopt || (manager && manager.id === other.manager?.id)) return other;
  throw heldBy(id, other);
}

const heldBy = (id: string, { name }: ResourceRecord) =>
  new DavitError('AlreadyExists', `The release ${id} is held by the resource ${name}. Set adopt (--adopt) to take it.`);

/** A resource whose release has been taken writes to none of its objects, and must run none of its hooks. */
async function checkStillHeld({ resource, operation }: Session, neighbours: Neighbours): Promise<void> {
  const own = resource?.release;
  if (!own || operation.request.options.adopt) return;
  const [other] = await neighbours.withRelease(own.id);
  if (other?.release && other.release.since > own.since) throw heldBy(own.id, other);
}

const rollsBack = ({ operation }: Session) => operation.rollback !== null || operation.restores !== undefined;

async function renderOf(situation: Situation, { properties, render: stored }: Revision): Promise<Render> {
  const { session, rendering, holder, current, inventory } = situation;
  const { services, operation, resource, name, access, approvedPlan } = session;
  const { action, request, scheduled, rendered } = operation;
  const { options, goal, undoing } = request;
  const inputs = { resource: name, access, resolve: resolverFor(services, name) };
  const restored = (earlier: Render) => (current?.render ? rendering.restored(earlier, current.render) : earlier);

  if (stored && (rendered || scheduled || action === 'refresh')) return stored;
  if (stored && approvedPlan) {
    if (rollsBack(session) || request.member?.restoring || (await rendering.isCurrent(properties, stored, inputs)))
      return stored;
    throw stale(approvedPlan, ['A secret that the values refer to has changed.']);
  }
  if (stored && rollsBack(session)) return restored(stored);

  if (current?.render && !options.rerender && (await rendering.isCurrent(properties, current.render, inputs))) {
    return current.render;
  }
  const kept = await revisionsOf(services.store, resource);
  // A caller that rolls back by itself sends the earlier properties again, and means the earlier render. So does a group.
  for (const { content } of request.member?.restoring ? kept.slice(1) : undoing ? kept.slice(1, 3) : []) {
    const { render } = await services.store.blobs.get(content);
    if (render && (await rendering.isCurrent(properties, render, inputs))) return restored(render);
  }

  await session.report('Rendering the chart');
  const seesAll = action !== 'plan' || services.connections[request.connection]?.showForeignValues;
  return rendering.render(await session.client(), properties, {
    ...inputs,
    previous: current?.render,
    installed: holder?.lastGood !== undefined,
    revision: (kept[0]?.revision ?? 0) + 1,
    takeOver: goal.kind === 'import' ? 'import' : options.adopt ? 'adopt' : 'refuse',
    refetch: options.rerender === true,
    // A chart may have put the release's secrets into any of its objects.
    visible: seesAll ? undefined : current?.render?.secrets.length ? [] : await claimedIds(session, inventory),
    repositories: services.chartRepositories ?? {},
    invokeRenderer: services.invokeRenderer,
  });
}

/**
 * An inventory may also list an object that a failed apply never got to, which is then still someone else's. An object
 * with sensitive fields is left out, as the chart could copy them into the plan.
 */
async function claimedIds({ objects, name, sensitive }: Session, inventory: Inventory): Promise<string[]> {
  const ids = inventory.map(({ id }) => id).filter((id) => sensitivePaths(subjectWithId(id), sensitive).length === 0);
  const recordOf = await objects.getMany(ids);
  return ids.filter((id) => recordOf(id).value?.claims.some((claim) => claim.resource === name));
}

function eventsOf({ session, holder, current }: Situation, render: Render): ReleaseEvent[] {
  const { action, scheduled, request } = session.operation;
  if (action === 'refresh' || scheduled) return [];
  const pending = holder?.release?.pending ?? [];
  const unfinished = pending.filter((event) => event === 'take-over');
  if (rollsBack(session)) return ['rollback', ...unfinished];
  if (render.id === current?.render?.id) return pending;
  const goesBack = current && (request.undoing || request.member?.restoring);
  return [...new Set([...(goesBack ? ['rollback' as const] : render.events), ...unfinished])];
}

/** Points the operation at a revision that has the render, so that a retry, or an apply of this plan, uses the same. */
async function saved({ session, holder, current }: Situation, chosen: Chosen, render: Render): Promise<Chosen> {
  const { operation, resource, services } = session;
  const { request, id, rendered } = operation;
  const content = { properties: chosen.content.properties, render };
  if (request.goal.kind !== 'declare') return { content };
  if (rendered || operation.action === 'refresh') return chosen;

  const isStored =
    holder === resource && render === current?.render && isSameJson(current.properties, content.properties);
  const existing = render === chosen.content.render ? chosen.revision : isStored ? resource?.revision : undefined;
  const revision = existing ?? (await services.store.blobs.put(id, content));
  const goal = { ...request.goal, revision };
  await session.save({ rendered: true, approximate: render.approximate, request: { ...request, goal } });
  return { revision, content };
}
