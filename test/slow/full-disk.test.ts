import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { program, startProcess } from '../support/command.ts';
import { manifest, sharedCluster, temporaryFolder } from '../support/davit.ts';
import { limitedServer } from '../support/limited-server.ts';
import { configMap } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const cluster = sharedCluster();
const namespace = await cluster.namespace();
const davit = await limitedServer(cluster.kubeconfig);
const empty = temporaryFolder();
const declared = (name: string) => manifest([configMap(name)], { namespace });
const show = async ({ id }) => (await davit.request('GET', `/v1/operations/${id}`)).body;
const listed = async () => (await davit.request('GET', '/v1/resources')).body.items.map(({ name }) => name);
const idle = () => expect.poll(() => readdirSync(join(davit.dataDir, 'executions/running'))).toEqual([]);

/** Puts a file in the place of a folder, so that only the writes to that folder fail. Returns how to undo it. */
function block(path: string) {
  const folder = join(davit.dataDir, path);
  renameSync(folder, `${folder}.aside`);
  writeFileSync(folder, '');
  return () => {
    rmSync(folder);
    renameSync(`${folder}.aside`, folder);
  };
}

describe.runIf(process.platform === 'linux')('a full disk', () => {
  it("is named in the command's output", async () => {
    davit.limit(0);
    const { code, stderr } = await davit.command.run('apply named -f -', JSON.stringify(configMap('named')));
    davit.makeRoom();
    expect(code).toBe(1);
    expect(stderr).toContain('The disk is full');
    expect(await davit.get('named')).toBeUndefined();
  });

  it('refuses a request or holds its operation back, wherever it strikes, and loses nothing', async () => {
    const outcomes = new Set<string>();
    const accepted: string[] = [];
    for (let bytes = 300; !outcomes.has('finished'); bytes += 1500) {
      const name = `after-${bytes}`;
      davit.fillAfter(bytes);
      const answer = await davit.request('PUT', `/v1/resources/${name}`, declared(name));
      if (answer.status === 202) {
        const held = ({ message }) => message.includes('The disk is full');
        await expect.poll(() => show(answer.body)).toSatisfy((now) => now.finishedAt || held(now));
        outcomes.add((await show(answer.body)).finishedAt ? 'finished' : 'held');
        davit.makeRoom();
        await succeeds(davit.follow(answer.body));
      } else {
        expect(answer.body).toMatchObject({ status: 503, detail: expect.stringContaining('The disk is full') });
        outcomes.add('refused');
        davit.makeRoom();
        expect(await davit.get(name)).toBeUndefined();
        await succeeds(davit.apply(name, declared(name)));
      }
      accepted.push(name);
      await davit.bus.results(name, 1);
    }
    expect([...outcomes].sort()).toEqual(['finished', 'held', 'refused']);
    await davit.restart('SIGKILL');
    expect(await listed()).toEqual(accepted.sort());
    for (const name of accepted) expect(await davit.get(name)).toMatchObject({ status: 'ready' });
  }, 300_000);

  it('refuses a command on the bus that it cannot queue, and holds back one that it has queued', async () => {
    const command = (name: string) => ({ action: 'apply', name, ...declared(name) });
    davit.limit(100);
    await expect(davit.bus.put(command('unqueued'))).rejects.toThrow('The disk is full');
    expect(readdirSync(join(davit.dataDir, 'queues/invocations'))).toEqual([]);

    davit.makeRoom();
    await succeeds(davit.apply('filler', declared('filler')));
    await idle();
    davit.fillAfter(100);
    await davit.bus.put(command('queued'));
    await davit.says('The events function failed');
    davit.makeRoom();
    expect(await davit.bus.results('queued', 1)).toMatchObject([{ status: 'succeeded' }]);
  });

  it('leaves no half line among the events, and sends the event later', async () => {
    const file = join(davit.dataDir, 'events.jsonl');
    await idle();
    // Larger than any other file, so that it alone meets the limit.
    writeFileSync(file, `${JSON.stringify({ padding: 'x'.repeat(2 ** 23) })}\n`);
    await davit.restart();
    davit.limit(statSync(file).size + 20);
    await succeeds(davit.apply('announced', declared('announced')));
    await davit.says('The finish function failed');
    davit.makeRoom();
    expect(await davit.bus.results('announced', 1)).toMatchObject([{ status: 'succeeded' }]);
    expect(readFileSync(file, 'utf8').trim().split('\n')).toHaveLength(2);
  });

  it('is named by a server that cannot start', async () => {
    const serve = [process.execPath, program, 'serve', '--port', '0', '--kubeconfig', cluster.kubeconfig];
    for (const bytes of [0, 10, 200]) {
      const { code, stderr } = await startProcess(['prlimit', `--fsize=${bytes}`, ...serve], {}, empty).ended;
      expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('The disk is full') });
    }
    const server = startProcess(serve, {}, empty);
    await server.says('is serving');
    expect((await server.stop()).code).toBe(0);
  });
});

it('carries an operation on, and closes its execution, once their files can be written again', async () => {
  const [unblockRunning, unblockClosed] = [block('executions/running'), block('executions/closed')];
  const operation = await davit.begin('blocked', declared('blocked'));
  await expect.poll(async () => (await show(operation)).message).toContain('cannot write to');
  unblockRunning();
  await succeeds(davit.follow(operation));
  unblockClosed();
  await idle();
});
