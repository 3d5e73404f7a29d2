// Numbering revisions, keeping them, and choosing one.
import { DavitError, someOf } from '../../model/errors.ts';
import { isSameJson } from '../../model/json.ts';
import { defaultKeepRevisions } from '../../model/options.ts';
import type { BlobId } from '../../store/blobs.ts';
import type { KeptRevision, OperationRecord, ResourceRecord, Revision } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { type Services, timestamp } from '../services.ts';

const isGood = ({ status }: KeptRevision) => status === 'succeeded';

/** The kept revisions, newest first. */
export async function revisionsOf(store: Store, resource: ResourceRecord | undefined): Promise<KeptRevision[]> {
  if (!resource?.revision) return [];
  const { revision: content, current, earlierRevisions } = resource;
  if (!current) return unnumbered(resource, content);
  return [{ ...current, content }, ...(earlierRevisions ? await store.blobs.get(earlierRevisions) : [])];
}

export function currentNumber(resource: ResourceRecord): number | null {
  const { revision: content, current = content && unnumbered(resource, content)[0] } = resource;
  return current ? current.revision : null;
}

/** Stored format 1 has a current revision, and the last good one if that is another. They count from 1. */
function unnumbered(resource: ResourceRecord, content: BlobId<Revision>): KeptRevision[] {
  const { lastGood, lastOperation = '', lock, updatedAt: createdAt } = resource;
  const unknown = { caller: null, message: null, createdAt };
  const good: KeptRevision[] = lastGood
    ? [{ revision: 1, operation: lastGood.operation, status: 'succeeded', ...unknown, content: lastGood.revision }]
    : [];
  if (lastGood?.revision === content) return good;
  const operation = lastOperation || (lock?.operation ?? '');
  return [{ revision: good.length + 1, operation, status: 'failed', ...unknown, content }, ...good];
}

/** The revision with this number. Without a number, the last good one before the current. */
export function chooseRevision(name: string, kept: KeptRevision[], number?: number): KeptRevision {
  const chosen = number === undefined ? kept.slice(1).find(isGood) : kept.find(({ revision }) => revision === number);
  if (chosen) return chosen;
  const newest = kept[0]?.revision ?? 0;
  const cause =
    number === undefined
      ? `${name} has no good revision before the current one.`
      : number > newest
        ? `${name} has no revision ${number}.`
        : `Revision ${number} of ${name} is no longer kept; see the option keepRevisions.`;
  throw new DavitError('NotFound', `${cause} It has ${someOf(kept.map(({ revision }) => String(revision)))}.`);
}

async function haveSameContent(store: Store, a: BlobId<Revision>, b: BlobId<Revision>): Promise<boolean> {
  if (a === b) return true;
  const [one, other] = [await store.blobs.get(a), await store.blobs.get(b)];
  return one.render?.id === other.render?.id && isSameJson(one.properties, other.properties);
}

/**
 * The resource's revisions once the operation commits to `content`. New properties make a revision, and so do a new
 * render and a rollback. Committing again, as after planning again, makes no other.
 */
export async function withRevision(
  { store, clock }: Services,
  operation: OperationRecord,
  resource: ResourceRecord,
  content: BlobId<Revision>,
): Promise<Pick<ResourceRecord, 'revision' | 'current' | 'earlierRevisions'>> {
  const { id, action, caller, revisionMessage, request, rollback } = operation;
  const kept = await revisionsOf(store, resource);
  const [last, ...before] = kept;
  const repeats =
    last && (action !== 'rollback' || last.operation === id) && (await haveSameContent(store, last.content, content));

  const { content: _content, ...current }: KeptRevision = repeats
    ? { ...last, status: isGood(last) ? last.status : 'running' }
    : {
        revision: (last?.revision ?? 0) + 1,
        operation: id,
        status: 'running',
        caller,
        message: rollback ? `Rolled back, as revision ${last?.revision} failed` : (revisionMessage ?? null),
        createdAt: timestamp(clock.now()),
        restores: rollback ? kept.find(isGood)?.revision : operation.restores,
        content,
      };

  // A revision that is still running when the next one comes has failed, and is being rolled back.
  const ended = (repeats ? before : kept).map((one) =>
    one.status === 'running' ? { ...one, status: 'failed' as const } : one,
  );
  const lastGood = current.status === 'succeeded' ? undefined : ended.find(isGood);
  const room = (request.options.keepRevisions ?? defaultKeepRevisions) - 1;
  const earlier = ended.filter((one, index) => index < room || one === lastGood);
  if (earlier.length === 0) return { revision: content, current, earlierRevisions: undefined };
  const unchanged = repeats && earlier.length === before.length && resource.earlierRevisions;
  return { revision: content, current, earlierRevisions: unchanged || (await store.blobs.put(id, earlier)) };
}
