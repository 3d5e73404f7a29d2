import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, inject } from 'vitest';
import { startStack } from '../../infra/local/stack.ts';
import { clusterAt } from './cluster.ts';

const builtWorker = 'dist/cli/lambda-worker.js';

export const sharedCluster = () => clusterAt(inject('sandbox'));

export const connectionTo = ({ kubeconfig }, context?: string) => ({
  provider: 'kubernetes',
  kubeconfig: { file: kubeconfig },
  context,
});

/** A folder that goes when the test file ends. Call it at the top level of a file or a suite. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'davit-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A manifest resource, from objects or from text. */
export function manifest(objects, { namespace, connection, ...options } = {}) {
  const text = typeof objects === 'string' ? objects : objects.map((object) => JSON.stringify(object)).join('\n');
  return { type: 'kubernetes_manifest', connection, properties: { manifest: text, namespace }, options };
}

/** A client of the HTTP API. */
export function apiAt({ url, token }) {
  async function request(method: string, path: string, body?, headers = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
      body: body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, text, body: text ? JSON.parse(text) : undefined };
  }

  /** Follows an operation until it has finished, or until it passes the test. */
  async function follow(operation, until = (_operation) => false) {
    let current = operation;
    while (!current.finishedAt && !until(current)) {
      const answer = await request('GET', `/v1/operations/${current.id}?wait=20&after=${current.version}`);
      if (answer.status !== 200) throw new Error(answer.text);
      current = answer.body;
    }
    return current;
  }

  /** The finished operation. A request that is refused outright has status `refused`, and the same `error`. */
  async function run(method: string, path: string, body?) {
    const answer = await request(method, `/v1/resources/${path}`, body);
    if (answer.status === 202) return follow(answer.body);
    return { status: 'refused', error: { code: answer.body.code, message: answer.body.detail } };
  }

  return {
    request,
    follow,
    /** Starts an apply, and does not wait for it. */
    begin: async (name: string, resource?) => (await request('PUT', `/v1/resources/${name}`, resource)).body,
    apply: (name: string, resource?) => run('PUT', name, resource),
    plan: (name: string, resource?) => run('POST', `${name}/plan`, resource),
    import: (name: string, body) => run('POST', `${name}/import`, body),
    refresh: (name: string) => run('POST', `${name}/refresh`),
    delete: (name: string, query = '') => run('DELETE', name + query),
    /** The resource, or undefined. */
    async get(name: string) {
      const answer = await request('GET', `/v1/resources/${name}`);
      return answer.status === 404 ? undefined : answer.body;
    },
  };
}

/** The built stack, in this process. Without `dataDir`, its data goes when it stops. */
export async function startDavit({
  connections,
  dataDir,
  assembly = 'dist/stack',
  worker = builtWorker,
  log = console.error,
}) {
  const folder = dataDir ?? mkdtempSync(join(tmpdir(), 'davit-data-'));
  const stack = await startStack({ assembly, worker, dataDir: folder, port: 0, connections, log });
  return {
    ...apiAt(stack),
    stack,
    dataDir: folder,
    async stop() {
      await stack.stop();
      if (!dataDir) rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** For a test file's top level: a stack of its own, on the shared cluster. */
export async function davitOnSharedCluster() {
  const cluster = sharedCluster();
  const davit = await startDavit({ connections: { kubernetes: connectionTo(cluster) } });
  afterAll(davit.stop);
  return { cluster, davit };
}
