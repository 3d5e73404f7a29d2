import { randomBytes } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { paginateScan } from '@aws-sdk/client-dynamodb';
import { expect, it } from 'vitest';
import { clientsFor, localNames } from '../support/aws.ts';
import { busOf } from '../support/bus.ts';
import { connectionTo, manifest, sharedCluster } from '../support/davit.ts';
import { configMap } from '../support/objects.ts';
import { actionsOf, succeeds } from '../support/outcomes.ts';
import { davitInSimulatedTime } from '../support/simulated-time.ts';

const cluster = sharedCluster();
const davit = await davitInSimulatedTime({ kubernetes: connectionTo(cluster) }, { driftCheckMinutes: 1e6 });
const { aws } = davit.stack;
const { deliver } = busOf({ aws, dataDir: davit.dataDir });
const day = 24 * 3600;

function kilobytes(): number {
  const folder = join(davit.dataDir, 'table');
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0);
  return sizes.reduce((sum, size) => sum + size) / 1024;
}

async function stored(kind: string): Promise<number> {
  let count = 0;
  for await (const { Items } of paginateScan({ client: clientsFor(aws).dynamodb }, { TableName: localNames().table })) {
    count += Items.filter(({ pk }) => pk.S.startsWith(`${kind}#`)).length;
  }
  return count;
}

it('gives back the space of unkept revisions after a day, and of operations and their plans after 30', async () => {
  const applies = 12;
  const namespace = await cluster.namespace();
  for (let count = 0; count < applies; count++) {
    const large = configMap('large', { key: randomBytes(15_000).toString('base64') });
    const body = manifest([large], { namespace, keepRevisions: 1 });
    const answer = await davit.request('PUT', '/v1/resources/large', body, { 'idempotency-key': `apply-${count}` });
    await succeeds(davit.follow(answer.body));
  }
  const grown = kilobytes();

  davit.skip(2 * day);
  await deliver('sweep', {});
  // Each operation's plan stays. So do the inventory, the current revision, the good one before it, and the list of that one.
  await expect.poll(() => stored('blob')).toBe(applies + 4);
  await expect.poll(kilobytes).toBeLessThan(grown * 0.75);
  expect([await stored('operation'), await stored('request')]).toEqual([applies, applies]);

  davit.skip(29 * day);
  await deliver('sweep', {});
  await expect.poll(async () => [await stored('operation'), await stored('request')]).toEqual([0, 0]);
  await expect.poll(kilobytes).toBeLessThan(100);
  expect(Object.values(actionsOf(await succeeds(davit.apply('large'))))).not.toContain('update');
  await succeeds(davit.delete('large'));
}, 300_000);
