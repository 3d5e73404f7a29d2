import { closest } from 'fastest-levenshtein';
import { DavitError, problemsError } from '../../model/errors.ts';
import { stringifyJson } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import { byPosition } from '../../model/plan.ts';
import type { Desired, ObjectReference } from '../../model/remote-object.ts';
import { isRuleFor, subjectWithId } from '../../model/sensitive-fields/rules.ts';
import type { BlobId } from '../../store/blobs.ts';
import type { Inventory, InventoryEntry, Revision } from '../../store/records.ts';
import { madeSinceSuccess } from '../ownership/claims.ts';
import { referenceTo } from '../step/live.ts';
import type { Session } from '../step/session.ts';
import { importedProperties } from './imports.ts';
import { resolverFor } from './secrets.ts';

/** What the resource is to consist of when the operation ends. A delete goes to no revision. */
export interface Expanded {
  revision?: BlobId<Revision>;
  /** In the order of their waves and stages. */
  objects: Desired[];
}

export const digestOf = ({ services }: Session, { body }: Desired): Promise<string> =>
  services.store.keyring.digest(stringifyJson(body));

/** The revision that an operation goes to. An import's is not stored yet. */
export interface Chosen {
  revision?: BlobId<Revision>;
  content: Revision;
}

/** Undefined for a delete, and for an import that has been done already. */
export async function chosenRevision(session: Session, inventory: Inventory): Promise<Chosen | undefined> {
  const { blobs } = session.services.store;
  const { goal } = session.operation.request;
  if (goal.kind === 'remove') return undefined;
  if (goal.kind === 'declare') return { revision: goal.revision, content: await blobs.get(goal.revision) };
  const properties = await importedProperties(session, await blobs.get(goal.objects), inventory);
  return properties === undefined ? undefined : { content: { properties } };
}

/** `upgrading` says that the operation installs or upgrades a chart. */
export async function expandRevision(
  session: Session,
  inventory: Inventory,
  { revision, content }: Chosen,
  upgrading?: boolean,
): Promise<Expanded> {
  const { type, services } = session;
  const { id, request, approvedPlan: seed = id } = session.operation;
  const { ignore = [], waitFor, sensitive, forceReplace } = request.options;
  const { properties, render } = content;
  const existing = await existingObjects(session, inventory);
  const resolve = resolverFor(services, session.name);
  const expansion = { ignore, waitFor, sensitive, forceReplace, existing, seed, resolve, render, upgrading };
  const objects = await type.expand(await session.client(), properties, expansion);
  if (objects.length > limits.objects) {
    throw new DavitError('InvalidRequest', `A resource can have ${limits.objects} objects at most. Split it.`);
  }
  checkNamedObjects(session, objects, existing);
  warnOfIdleRules(session, objects, content);
  return { revision: revision ?? (await services.store.blobs.put(id, content)), objects: objects.toSorted(byPosition) };
}

/** Where the server assigns IDs, only their records tell a type which objects the keys stand for. */
async function existingObjects(session: Session, inventory: Inventory): Promise<ObjectReference[]> {
  const { type, objects, operation, resource, services } = session;
  const { goal } = operation.request;
  if (!type.serverAssignedIds) return inventory.map(({ id }) => ({ id }));
  if (goal.kind === 'import') {
    const { ids } = await services.store.blobs.get(goal.objects);
    return Promise.all(ids.map(async (uid) => ({ id: (await objects.find(uid)).key, uid })));
  }
  const recordOf = await objects.getMany(inventory.map(({ id }) => id));
  const unproven = ({ id }: InventoryEntry) => Number(madeSinceSuccess(recordOf(id).value, resource));
  return inventory.toSorted((a, b) => unproven(a) - unproven(b)).map(({ id }) => referenceTo(id, recordOf(id).value));
}

/** Refuses a `forceReplace`, and warns of a `waitFor`, that names no object of the resource. */
function checkNamedObjects(session: Session, objects: Desired[], existing: ObjectReference[]): void {
  const { forceReplace = [], waitFor = [] } = session.operation.request.options;
  const ids = session.type.serverAssignedIds ? existing.flatMap(({ uid }) => uid ?? []) : objects.map(({ id }) => id);
  // When an operation plans again, the object may have been replaced already.
  const problems = (session.operation.plan ? [] : forceReplace.filter((id) => !ids.includes(id))).map((id) => {
    const guess = ids.length > 0 ? `Did you mean ${closest(id, ids)}?` : 'Leave it out.';
    return `forceReplace (--replace): ${JSON.stringify(id)} is not the provider ID of an object that ${session.name} declares. ${guess}`;
  });
  if (problems.length > 0) throw problemsError(problems);

  const matched = new Set(objects.flatMap((object) => object.waitFor ?? []));
  for (const [index, rule] of waitFor.entries()) {
    if (!matched.has(rule)) session.warn(matchesNoObject(`waitFor[${index}]`, rule));
  }
}

/** A misspelt rule of `sensitive` masks nothing. A member is not warned, as its group's rules go to every member. */
function warnOfIdleRules(session: Session, objects: Desired[], { render }: Revision): void {
  const { type, operation } = session;
  const { options, member } = operation.request;
  if (member || !options.sensitive?.length) return;
  if (!type.takesSensitive) {
    session.warn(`sensitive does not mask the properties of a ${type.name}. It is for manifests and charts.`);
    return;
  }
  const rendered = (render && type.rendering?.documents(render, false).keys()) ?? [];
  const subjects = [...objects.map(({ id }) => id), ...rendered].map(subjectWithId);
  for (const [index, rule] of options.sensitive.entries()) {
    if (!subjects.some((subject) => isRuleFor(rule, subject)))
      session.warn(matchesNoObject(`sensitive[${index}]`, rule));
  }
}

function matchesNoObject(option: string, rule: { kind: string; namespace?: string; name?: string }): string {
  const wanted = [rule.kind, rule.namespace, rule.name].filter(Boolean).join('/');
  return `${option} matches no object, as the resource declares no ${wanted}. Correct or remove the rule.`;
}
