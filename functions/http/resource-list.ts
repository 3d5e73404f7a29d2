import pMap from 'p-map';
import { firstThatFit } from '../../shared/engine/answer-size.ts';
import { withoutVoidLock } from '../../shared/engine/lock.ts';
import type { Services } from '../../shared/engine/services.ts';
import type { HealthState } from '../../shared/model/health.ts';
import type { Page, ResourceSummary } from '../../shared/model/resource.ts';
import { summaryOf } from './resource-views.ts';

interface Listing {
  cursor?: string;
  limit: number;
  prefix?: string;
  health?: HealthState;
  drifted?: boolean;
  connection?: string;
}

/** How many resources a filtered page looks at. Past that, a page may be short or empty and still have a cursor. */
const examined = 1000;

export async function listResources(services: Services, listing: Listing): Promise<Page<ResourceSummary>> {
  const { store } = services;
  const { cursor = '', limit, prefix = '', health, drifted, connection } = listing;
  const size = (health ?? drifted ?? connection) === undefined ? limit : examined;
  const listed = await (cursor >= prefix
    ? store.resourceNames(cursor || undefined, size + 1)
    : store.resourceNamesFrom(prefix, size + 1));
  const names = listed.filter((name) => name.startsWith(prefix));
  const page = names.slice(0, size);
  const recordOf = await store.resources.getMany(page);
  const resources = await pMap(page, (name) => withoutVoidLock(services, recordOf(name).value), { concurrency: 16 });

  const passes = (one: ResourceSummary) =>
    (health ?? one.health.state) === one.health.state &&
    (connection ?? one.connection) === one.connection &&
    (drifted === undefined || drifted === Boolean(one.drift?.objects));
  const found = resources.flatMap((resource) => (resource ? summaryOf(services, resource) : [])).filter(passes);
  const items = firstThatFit(found.slice(0, limit));
  const last = items.length < found.length ? items.at(-1)?.name : names.length > size ? page.at(-1) : undefined;
  return { items, cursor: last ?? null };
}
