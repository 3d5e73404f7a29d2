import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, test } from 'vitest';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, namespaceObject, paths } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';

const cluster = sharedCluster();
const folder = temporaryFolder();
const names = ['some', 'four', 'unavailable', 'closed'];
const relays = Object.fromEntries(
  await Promise.all(names.map(async (name) => [name, await startRelay(cluster, join(folder, name))])),
);
const davit = await startDavit({
  connections: Object.fromEntries(names.map((name) => [name, connectionTo(relays[name])])),
});
afterAll(async () => {
  await davit.stop();
  for (const name of names) relays[name].close();
});

const later = (status = 429, seconds = 1) => ({ status, headers: { 'retry-after': String(seconds) } });

async function namespaceOn(connection: string): Promise<string> {
  const namespace = `throttled-${connection}`;
  const objects = Array.from({ length: 40 }, (_, index) => configMap(`c${index}`));
  await succeeds(
    davit.apply(connection, manifest([namespaceObject(namespace), ...objects], { namespace, connection })),
  );
  return namespace;
}

describe.concurrent('a cluster that turns requests away', () => {
  test('has a Namespace deleted although every seventh request gets 429, and none comes back early', async () => {
    const namespace = await namespaceOn('some');
    const refusedAt = new Map();
    const pauses = [];
    let requests = 0;
    relays.some.meddle = ({ method }, { url }) => {
      const key = `${method} ${url}`;
      // Several objects can ask for any other path at once.
      if (refusedAt.has(key) && /configmaps\/c\d/.test(url)) pauses.push(Date.now() - refusedAt.get(key));
      refusedAt.delete(key);
      if (++requests % 7 > 0) return undefined;
      refusedAt.set(key, Date.now());
      return later();
    };
    await succeeds(davit.delete('some'));
    expect(await cluster.get(paths.namespace(namespace))).toBeUndefined();
    expect(pauses).not.toEqual([]);
    expect(Math.min(...pauses)).toBeGreaterThanOrEqual(1000);
  });

  test('gets fewer requests at once when it admits only four', async () => {
    const namespace = await namespaceOn('four');
    const counts = { inFlight: 0, admitted: 0, refused: 0 };
    relays.four.meddle = async () => {
      if (counts.inFlight === 4) {
        counts.refused++;
        return later();
      }
      counts.admitted++;
      counts.inFlight++;
      await sleep(50);
      counts.inFlight--;
    };
    await succeeds(davit.delete('four'));
    expect(await cluster.get(paths.namespace(namespace))).toBeUndefined();
    expect(counts.refused).toBeLessThan(counts.admitted / 3);
  });

  test('has a 503 with Retry-After waited out even in a plan', async () => {
    let refusals = 4;
    relays.unavailable.meddle = ({ dryRun }) => (dryRun && refusals-- > 0 ? later(503) : undefined);
    const resource = manifest([configMap('a')], { namespace: 'default', connection: 'unavailable' });
    expect((await succeeds(davit.plan('unavailable', resource))).summary).toEqual({ create: 1 });
  });

  test('fails the operation with Throttling if that lasts until the timeout', async () => {
    relays.closed.meddle = () => later(429, 120);
    const options = { namespace: 'default', connection: 'closed', timeouts: { create: '3s' } };
    const message = await fails(davit.apply('closed', manifest([configMap('a')], options)), 'Throttling');
    expect(message).toContain('turning away requests (429)');
  });
});
