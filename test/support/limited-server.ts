import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { busOf } from './bus.ts';
import { commandIn, type startProcess } from './command.ts';
import { apiAt, temporaryFolder } from './davit.ts';

/**
 * For a test file's top level: a real `davit serve` whose disk can fill up. A limit on the size of its files does that
 * without a mount or root: a write that crosses the limit is cut short and fails, as on a full disk. Needs Linux's prlimit.
 */
export async function limitedServer(kubeconfig: string) {
  const folder = temporaryFolder();
  const dataDir = join(folder, '.davit');
  const command = commandIn(folder);
  let server: ReturnType<typeof startProcess>;
  afterAll(() => server.stop('SIGKILL'));
  const limit = (bytes) => void execFileSync('prlimit', ['--pid', String(server.child.pid), `--fsize=${bytes}:`]);

  async function start() {
    server = command.start(`serve --port 0 --kubeconfig ${kubeconfig}`);
    await server.says('is serving');
    const stack = JSON.parse(readFileSync(join(dataDir, 'server.json'), 'utf8'));
    return Object.assign(davit, apiAt(stack), { bus: busOf({ aws: stack.aws, dataDir }) });
  }

  const davit = {
    dataDir,
    command,
    limit,
    says: (text: string) => server.says(text),
    makeRoom: () => limit('unlimited'),
    /** Lets the table's log grow by this much, so that the write which crosses the limit leaves half a record. */
    fillAfter(bytes: number) {
      const logs = readdirSync(join(dataDir, 'table')).filter((name) => name.endsWith('.log'));
      limit(statSync(join(dataDir, 'table', logs.sort().at(-1))).size + bytes);
    },
    async restart(signal?: string) {
      await server.stop(signal);
      await start();
    },
  };
  return start();
}
