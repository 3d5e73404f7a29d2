import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { load } from 'js-yaml';

/** A view of a cluster that shares no code with the provider: kubectl, and bare requests where that is too slow. */
export function clusterAt({ kubeconfig, bin }) {
  const config = load(readFileSync(kubeconfig, 'utf8'));
  const { server, 'certificate-authority-data': ca } = config.clusters[0].cluster;
  const { token } = config.users.find(({ name }) => name === 'admin').user;
  const agent = new Agent({ keepAlive: true, ca: Buffer.from(ca, 'base64') });

  function kubectl(args: string[], input = ''): Promise<string> {
    const flags = ['--kubeconfig', kubeconfig, '--cache-dir', join(dirname(kubeconfig), 'kubectl-cache')];
    return new Promise((resolve, reject) => {
      const ended = (error, stdout) => (error ? reject(error) : resolve(stdout));
      const child = execFile(bin.kubectl, [...flags, ...args], { maxBuffer: 2 ** 28 }, ended);
      child.stdin.on('error', () => {}).end(input);
    });
  }

  function send(method: string, path: string, body?, type = 'application/json') {
    const headers = { authorization: `Bearer ${token}`, 'content-type': type, 'user-agent': 'someone' };
    return new Promise<{ status: number; text: string }>((resolve, reject) => {
      request(server + path, { method, agent, headers }, async (response) => {
        resolve({ status: response.statusCode, text: await text(response) });
      })
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
  }

  async function call(method: string, path: string, body?, type?) {
    const answer = await send(method, path, body, type);
    if (answer.status === 404 && method === 'GET') return undefined;
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.text}`);
    return JSON.parse(answer.text);
  }

  /** The API path of an object's kind. */
  async function collectionOf({ apiVersion, kind }, namespace: string): Promise<string> {
    const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    const { name, namespaced } = (await call('GET', root)).resources.find((resource) => resource.kind === kind);
    return `${root}${namespaced ? `/namespaces/${namespace}` : ''}/${name}`;
  }

  return {
    kubeconfig,
    bin,
    config,
    kubectl,
    send,
    /** The object at an API path, or undefined. */
    get: (path: string) => call('GET', path),
    minorVersion: async () => Number.parseInt((await call('GET', '/version')).minor, 10),
    collectionOf,
    /** The live counterpart of a declared object. */
    find: async (object, namespace: string) =>
      call('GET', `${await collectionOf(object, namespace)}/${object.metadata.name}`),
    post: (path: string, object) => call('POST', path, object),
    patch: (path: string, patch) => call('PATCH', path, patch, 'application/merge-patch+json'),
    delete: (path: string) => call('DELETE', path),
    /** Makes a namespace with a name that no other test has. */
    async namespace(): Promise<string> {
      return (await call('POST', '/api/v1/namespaces', { metadata: { generateName: 'test-' } })).metadata.name;
    },
  };
}

/** A control plane of the caller's own, for tests that would disturb others. */
export async function startCluster() {
  const { startSandbox } = await import('../../infra/local/sandbox/sandbox.ts');
  const dataDir = mkdtempSync(join(tmpdir(), 'davit-cluster-'));
  const sandbox = await startSandbox({ dataDir, log: () => {}, signal: new AbortController().signal });
  return {
    ...clusterAt(sandbox),
    http: sandbox.http,
    async stop() {
      await sandbox.stop();
      rmSync(dataDir, { recursive: true, force: true });
    },
  };
}
