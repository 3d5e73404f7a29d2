import { answerSize, fitChanges } from '../../shared/engine/answer-size.ts';
import { declaredType } from '../../shared/engine/catalog.ts';
import {
  compareRevisions,
  documentsOf,
  maskedProperties,
  revisionToShow,
} from '../../shared/engine/revisions/compare.ts';
import { inventoryOf } from '../../shared/engine/revisions/inventory.ts';
import { chooseRevision, revisionsOf } from '../../shared/engine/revisions/kept.ts';
import type { Catalog, Services } from '../../shared/engine/services.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { limits } from '../../shared/model/limits.ts';
import type { Page } from '../../shared/model/resource.ts';
import type { DeclaredObject, Revision, RevisionDiff, RevisionSummary } from '../../shared/model/revision.ts';
import { Masker } from '../../shared/model/sensitive.ts';
import { findResource } from './resource-views.ts';

export async function listRevisions(services: Services, name: string): Promise<Page<RevisionSummary>> {
  const kept = await revisionsOf(services.store, await findResource(services, name));
  return { items: kept.map(({ content: _content, ...summary }) => summary), cursor: null };
}

export async function showRevision(services: Services & Catalog, name: string, number: number): Promise<Revision> {
  const { store } = services;
  const resource = await findResource(services, name);
  const { type, connection } = resource;
  const { content, ...summary } = chooseRevision(name, await revisionsOf(store, resource), number);
  const properties = maskedProperties(declaredType(services, type), await revisionToShow(store, resource, content));
  const shown = { ...summary, name, type, connection, properties, warnings: [] };
  if (answerSize(shown) <= limits.answerBytes) return shown;
  return { ...shown, properties: null, warnings: ['The properties are too large for one answer.'] };
}

export async function showDiff(
  services: Services & Catalog,
  name: string,
  from: number,
  to: number | undefined,
): Promise<RevisionDiff> {
  const { store } = services;
  const resource = await findResource(services, name);
  const kept = await revisionsOf(store, resource);
  const [one, other] = [chooseRevision(name, kept, from), chooseRevision(name, kept, to ?? kept[0]?.revision)];
  const [before, after] = await Promise.all([
    revisionToShow(store, resource, one.content),
    revisionToShow(store, resource, other.content),
  ]);
  const known = (await inventoryOf(store, resource)).map(({ id }) => id);
  const type = declaredType(services, resource.type);
  const changes = compareRevisions(type, name, known, before, after);
  return { name, from, to: other.revision, ...fitChanges(changes) };
}

export async function showDeclared(services: Services & Catalog, name: string, id: string): Promise<DeclaredObject> {
  const { store } = services;
  const resource = await findResource(services, name);
  const type = declaredType(services, resource.type);
  const known = (await inventoryOf(store, resource)).map((entry) => entry.id);
  const revision = resource.revision && (await revisionToShow(store, resource, resource.revision));
  const documents = revision && documentsOf(type, name, known, revision, new Masker(revision.render?.secrets ?? []));
  // The inventory has keys, and where the server picks the provider ID, those differ from it.
  const key = type.single ? (await store.objectsOf(resource).find(id)).key : id;
  const content = documents && known.includes(key) && documents.get(type.single ? name : id);
  if (!content) throw new DavitError('NotFound', `The current revision of ${name} has no manifest for ${id}.`);
  if (answerSize(content) > limits.answerBytes) {
    throw new DavitError('ServiceLimitExceeded', `${id} is too large for one answer.`);
  }
  return { id, content };
}
