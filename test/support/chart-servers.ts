// A chart repository and an OCI registry on loopback. They follow Helm's repository format, the OCI distribution
// specification and Docker's token authentication. Real helm pulls from both in test/slow/chart-sources.test.ts.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import { Header } from 'tar';

export interface Chart {
  name: string;
  version: string;
  archive: Buffer;
}

interface ServerOptions {
  /** From `issueIdentity`. Without it the server speaks plain HTTP. */
  tls?: { cert: string; key: string };
  login?: { username: string; password: string };
}

export const sha256 = (content: Buffer | string) => `sha256:${createHash('sha256').update(content).digest('hex')}`;

export const basic = ({ username, password }) => `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;

/** A packaged chart. `files` are by their path in the chart, such as `templates/map.yaml`. */
export function packChart(name: string, version: string, files: Record<string, string | Buffer> = {}): Chart {
  const all = { 'Chart.yaml': dump({ apiVersion: 'v2', name, version }), ...files };
  const blocks = Object.entries(all).flatMap(([path, text]) => {
    const content = Buffer.from(text);
    const header = Buffer.alloc(512);
    const fields = { path: `${name}/${path}`, size: content.length, mode: 0o644, mtime: new Date(0) };
    new Header({ ...fields, type: 'File' }).encode(header);
    return [header, content, Buffer.alloc(-content.length & 511)];
  });
  return { name, version, archive: gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)])) };
}

/** A server that records its requests. */
export async function startServer(
  handle: (url: URL, request: IncomingMessage, response: ServerResponse) => unknown,
  { tls }: ServerOptions = {},
) {
  const requests: { path: string; headers: IncomingHttpHeaders }[] = [];
  const server = (tls ? createTlsServer(tls) : createServer()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const origin = `${tls ? 'https' : 'http'}://${host}`;
  server.on('request', (request, response) => {
    requests.push({ path: request.url, headers: request.headers });
    handle(new URL(request.url, origin), request, response);
  });
  function stop() {
    server.close();
    server.closeAllConnections();
  }
  return { host, origin, requests, stop };
}

/** Serves `charts`, which a test may add to later, at `url`. List `url` in `chartRepositories`. */
export async function startRepository(charts: Chart[], options: ServerOptions & { edit?(listed): void } = {}) {
  const fileOf = ({ name, version }: Chart) => `archives/${name}-${version}.tgz`;
  function index() {
    const entries = {};
    for (const chart of charts) {
      const { name, version, archive } = chart;
      const listed = { apiVersion: 'v2', name, version, digest: sha256(archive).slice(7), urls: [fileOf(chart)] };
      options.edit?.(listed);
      entries[name] = [...(entries[name] ?? []), listed];
    }
    return dump({ apiVersion: 'v1', entries, generated: '2024-01-01T00:00:00Z' }, { skipInvalid: true });
  }
  const server = await startServer(({ pathname }, { headers }, response) => {
    if (options.login && headers.authorization !== basic(options.login)) {
      return response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="charts"' }).end();
    }
    if (pathname === '/charts/index.yaml') return response.end(index());
    const chart = charts.find((each) => decodeURIComponent(pathname) === `/charts/${fileOf(each)}`);
    response.writeHead(chart ? 200 : 404).end(chart?.archive);
  }, options);
  return { ...server, url: `${server.origin}/charts` };
}

const manifestType = 'application/vnd.oci.image.manifest.v1+json';

/** What `helm push` stores for a chart. */
export function artifactOf({ name, version, archive }: Chart) {
  const config = Buffer.from(JSON.stringify({ name, version, apiVersion: 'v2' }));
  const describe = (mediaType: string, blob: Buffer) => ({ mediaType, digest: sha256(blob), size: blob.length });
  const manifest = JSON.stringify({
    schemaVersion: 2,
    config: describe('application/vnd.cncf.helm.config.v1+json', config),
    layers: [describe('application/vnd.cncf.helm.chart.content.v1.tar+gzip', archive)],
  });
  return { tag: version.replace('+', '_'), manifest, digest: sha256(manifest), blobs: [config, archive] };
}

interface RegistryOptions extends ServerOptions {
  /** Default: `basic` with a login, and none without. `bearer` without a login gives anyone a token. */
  auth?: 'basic' | 'bearer';
  /** The URL of a token service, in place of the registry's own. It must give out `token`. */
  realm?: string;
  token?: string;
  /** An origin that blobs are redirected to, as `/DIGEST`. */
  storage?: string;
  /** Changes a manifest or a blob on its way out. */
  damage?(content: Buffer): Buffer;
}

const tagsInPage = 2;

/** Serves `charts` below the oci:// URL `url`. Without TLS, list `origin` in `chartRepositories`. */
export async function startRegistry(charts: Chart[], options: RegistryOptions = {}) {
  const { login, auth = login && 'basic', token = randomUUID(), storage, damage = (content) => content } = options;
  const server = await startServer((url, { headers }, response) => {
    const json = (status: number, body: object, more = {}) =>
      response.writeHead(status, { 'Content-Type': 'application/json', ...more }).end(JSON.stringify(body));
    const refuse = (status: number, code: string, more = {}) => json(status, { errors: [{ code }] }, more);
    function send(content: Buffer, type: string) {
      const body = damage(content);
      const described = { 'Content-Type': type, 'Content-Length': body.length };
      response.writeHead(200, { ...described, 'Docker-Content-Digest': sha256(content) }).end(body);
    }

    if (url.pathname === '/token') {
      if (login && headers.authorization !== basic(login)) return refuse(401, 'UNAUTHORIZED');
      const scoped = /^repository:charts\/.+:pull$/.test(url.searchParams.get('scope') ?? '');
      return json(200, { token: scoped && url.searchParams.get('service') === 'charts' ? token : 'no-access' });
    }
    const [, name, kind, id] = /^\/v2\/charts\/(.+)\/(tags|manifests|blobs)\/([^/]+)$/.exec(url.pathname) ?? [];
    if (auth && headers.authorization !== (auth === 'basic' ? basic(login) : `Bearer ${token}`)) {
      const realm = options.realm ?? `${url.origin}/token`;
      const bearer = `Bearer realm="${realm}",service="charts",scope="repository:charts/${name}:pull"`;
      return refuse(401, 'UNAUTHORIZED', { 'WWW-Authenticate': auth === 'basic' ? 'Basic realm="charts"' : bearer });
    }
    if (url.pathname === '/v2/') return json(200, {});
    const artifacts = charts.filter((chart) => chart.name === name).map(artifactOf);
    if (artifacts.length === 0) return refuse(404, 'NAME_UNKNOWN');

    if (kind === 'tags') {
      const rest = artifacts.map(({ tag }) => tag).filter((tag) => tag > (url.searchParams.get('last') ?? ''));
      const tags = rest.sort().slice(0, tagsInPage);
      const next = { Link: `<${url.pathname}?n=${tagsInPage}&last=${tags.at(-1)}>; rel="next"` };
      return json(200, { name: `charts/${name}`, tags }, rest.length > tagsInPage ? next : {});
    }
    if (kind === 'manifests') {
      const artifact = artifacts.find(({ tag, digest }) => id === tag || id === digest);
      if (!artifact || !headers.accept?.includes(manifestType)) return refuse(404, 'MANIFEST_UNKNOWN');
      return send(Buffer.from(artifact.manifest), manifestType);
    }
    const blob = artifacts.flatMap(({ blobs }) => blobs).find((each) => sha256(each) === id);
    if (!blob) return refuse(404, 'BLOB_UNKNOWN');
    if (storage) return response.writeHead(307, { Location: `${storage}/${id}?signature=signed` }).end();
    send(blob, 'application/octet-stream');
  }, options);
  return { ...server, url: `oci://${server.host}/charts` };
}

/** The `storage` of a registry. Like S3 with a signed URL, it refuses a request that also has a login. */
export function startStorage(charts: Chart[], options: ServerOptions = {}) {
  return startServer(({ pathname }, { headers }, response) => {
    const blob = charts.flatMap((chart) => artifactOf(chart).blobs).find((each) => `/${sha256(each)}` === pathname);
    if (headers.authorization || !blob) return response.writeHead(blob ? 400 : 404).end();
    response.end(blob);
  }, options);
}
