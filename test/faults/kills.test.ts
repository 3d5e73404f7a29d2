import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, it, vi } from 'vitest';
import { busOf } from '../support/bus.ts';
import { commandIn, type startProcess } from '../support/command.ts';
import { apiAt, temporaryFolder } from '../support/davit.ts';
import { leftovers } from '../support/faults/audit.ts';
import { seeded } from '../support/faults/random.ts';
import { beginTrial } from '../support/faults/trial.ts';
import { wiredServices } from '../support/faults/world.ts';
import { succeeds } from '../support/outcomes.ts';

const services = await wiredServices({ withNodes: true });
const { wire, settings, scaleway } = services;
Object.assign(scaleway.behaviour, { scalingSeconds: 0, deletingSeconds: 0 });
const folder = temporaryFolder();
const dataDir = join(folder, 'data');
writeFileSync(join(folder, 'config.json'), JSON.stringify({ connections: settings.connections }));

const draw = seeded();
const counts = { kills: 0, operations: 0, interrupted: 0, unanswered: 0 };
/** Always the server that runs now. */
const davit = { dataDir };
let server: ReturnType<typeof startProcess>;
afterAll(() => server.stop('SIGKILL'));

async function start() {
  server = commandIn(folder).start('serve --port 0 --data data --config config.json');
  await server.says('is serving');
  const stack = JSON.parse(readFileSync(join(dataDir, 'server.json'), 'utf8'));
  Object.assign(davit, apiAt(stack), { stack, bus: busOf({ aws: stack.aws, dataDir }) });
}

const running = () => readdirSync(join(dataDir, 'executions/running')).length;

/** The moment is counted in calls to the providers, so that a slow machine is hit in the same places as a fast one. */
async function killDuring(requests: Promise<unknown>) {
  const [calls, milliseconds] = [Math.max(draw(36) - 6, 0), draw(60)];
  let answered = false;
  void requests.then(() => (answered = true));
  wire.listen();
  while (wire.calls.length < calls && (!answered || running() > 0)) await sleep(2);
  await sleep(milliseconds);
  await server.stop('SIGKILL');
  counts.kills++;
  counts.interrupted += running();
  await requests;
  await start();
}

/** Gives a function that sends one and the same request each time, and tells whether it was accepted. */
function request(name: string, body, viaBus: boolean) {
  const key = randomUUID();
  const send = async () => {
    if (viaBus) return davit.bus.put({ action: body ? 'apply' : 'delete', name, ...body, requestId: key });
    const answer = await davit.request(body ? 'PUT' : 'DELETE', `/v1/resources/${name}`, body, {
      'idempotency-key': key,
    });
    expect(answer.status, answer.text).toBe(202);
  };
  return () =>
    send().then(
      () => true,
      (error) => (error.name === 'AssertionError' ? Promise.reject(error) : false),
    );
}

const history = async (name: string) => (await davit.request('GET', `/v1/resources/${name}/operations`)).body.items;

it('kill -9: each accepted operation finishes by itself after a restart', async ({ task }) => {
  await start();
  for (let round = 0; round < 4; round++) {
    const kinds = [
      'manifest',
      'ClusterRole',
      'CSIDriver',
      'node template',
      'pool',
      'manifest',
      'group',
      'drained pool',
    ];
    const trials = await Promise.all(kinds.map((kind) => beginTrial({ ...services, davit }, kind)));

    for (let index = 0; index < 4; index++) {
      for (const { steps } of trials) await steps[index].byHand?.();
      const sends = trials.map(({ life, steps }, position) => request(life, steps[index].body, position === 5));
      const accepted = Promise.all(sends.map((send) => send()));
      await killDuring(accepted);
      if (draw(4) === 0) await killDuring(accepted);

      for (const [position, taken] of (await accepted).entries()) {
        if (taken) continue;
        counts.unanswered++;
        expect(await sends[position]()).toBe(true);
      }
      for (const { life, steps, checkDone } of trials) {
        await vi.waitUntil(async () => (await history(life))?.length > index, { timeout: 60_000 });
        await succeeds(davit.follow((await history(life))[0]));
        expect(await history(life)).toHaveLength(index + 1);
        await checkDone(steps[index]);
        await steps[index].check?.();
        counts.operations++;
      }
    }
  }
  // A pointer that has lost its record waits a day for the sweep.
  await expect.poll(async () => (await leftovers(davit)).filter((item) => !/^\S+ pointer /.test(item))).toEqual([]);
  expect(counts.interrupted).toBeGreaterThan(counts.kills);
  task.meta.counts = counts;
});
