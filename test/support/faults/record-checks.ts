// What must hold of a resource's revisions, health and suspension whenever no operation runs.
import { expect } from 'vitest';
import { revisionsOf } from '../../../shared/engine/revisions/kept.ts';
import { Store } from '../../../shared/store/store.ts';
import { clientsFor, localNames } from '../aws.ts';

const { table, key } = localNames();

/** The numbers count down from the current one without a gap, and each revision's content is in the table. */
export async function checkRevisions({ davit }, { name, revision, status, options }) {
  const { items } = (await davit.request('GET', `/v1/resources/${name}/revisions`)).body;
  const kept = Math.min(revision, options.keepRevisions ?? 20);
  expect(
    items.map((item) => item.revision),
    'revision numbers',
  ).toEqual(Array.from({ length: kept }, (_, age) => revision - age));
  expect(
    items.map((item) => item.status),
    'statuses of revisions',
  ).not.toContain('running');
  if (status !== 'failed') expect(items[0].status, 'status of the current revision').toBe('succeeded');

  // A new store has nothing in its cache, so what it opens is in the table.
  const { dynamodb, kms } = clientsFor(davit.stack.aws);
  const store = new Store({ dynamodb, table, kms, key, now: Date.now });
  const stored = await revisionsOf(store, (await store.resources.get(name)).value);
  for (const content of new Set(stored.map(({ content }) => content))) {
    expect(await store.blobs.get(content), 'content of a revision').toHaveProperty('properties');
  }
  for (const client of [dynamodb, kms]) client.destroy();
}

/** Someone who hears only the events knows each state that the resource has been in, and the one that it is in now. */
export function checkHealth({ eventsAbout }, { name, health }) {
  const events = eventsAbout(name);
  // A resource that is made again under the same name starts afresh.
  const deletedAt = events.findLastIndex(({ action, status }) => action === 'delete' && status === 'succeeded');
  const changes = events.slice(deletedAt + 1).filter(({ type }) => type === 'Health Changed');
  let heard = 'healthy';
  // An event can arrive twice.
  for (const { previous, health: found } of new Map(changes.map((event) => [event.operation, event])).values()) {
    expect(previous ?? 'healthy', 'health before an event').toBe(heard);
    expect(found.state, 'health after an event').not.toBe(heard);
    heard = found.state;
  }
  if (health.checkedAt) expect(heard, 'health by the events').toBe(health.state);
}

/** The resource is suspended for this reason, and then refuses every write. With no reason, it is not suspended. */
export async function checkSuspension({ davit }, { name, suspended }, reason?: string) {
  expect(suspended?.reason, 'reason of the suspension').toBe(reason);
  if (!reason) return;
  for (const method of ['PUT', 'DELETE']) {
    const { status, body } = await davit.request(method, `/v1/resources/${name}`);
    expect([status, body.detail], `a ${method} under a suspension`).toEqual([409, expect.stringContaining(reason)]);
  }
}
