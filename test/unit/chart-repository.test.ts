import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { issueIdentity } from '../../infra/local/sandbox/certificates.ts';
import { fetchChart } from '../../shared/providers/helm/sources/fetch-chart.ts';
import { forThisTest, listedLogin, listing, login, loginsSeenBy, refusal } from '../support/chart-fetching.ts';
import { basic, packChart, sha256, startRepository, startServer } from '../support/chart-servers.ts';

const tls = await issueIdentity('charts');
const charts = ['1.0.0', '1.1.0+build', '2.0.0-rc.1'].map((version) => packChart('web-shop', version));
const [{ archive }] = charts;

const repository = (options = {}) => forThisTest(startRepository(charts, options));
const server = (handle, options = {}) => forThisTest(startServer(handle, options));
const fileServer = (options = {}) => server((_url, _request, response) => response.end(archive), options);
const redirectTo = (location: string, options = {}) =>
  server((_url, _request, response) => response.writeHead(302, { location }).end(), options);
const from = ({ url }, version = '1.0.0') => ({ repository: url, chart: 'web-shop', version });
const fileAt = ({ origin }) => ({ chart: `${origin}/web.tgz` });

describe('a repository', () => {
  it('gives the newest stable version and its digest, over TLS and with a login', async () => {
    const { url } = await repository({ tls, login });
    const context = listing({ url, caCerts: tls.ca, ...listedLogin });
    expect(await fetchChart({ repository: `${url}/`, chart: 'web-shop' }, context)).toEqual({
      archive: charts[1].archive,
      version: '1.1.0+build',
      digest: sha256(charts[1].archive),
    });
    expect(context.warnings).toEqual([]);
  });

  it('names the nearest chart and the nearest versions', async () => {
    const served = await repository();
    const fails = (source) =>
      refusal(fetchChart({ ...from(served), ...source }, listing(served.url)), 'InvalidRequest');
    expect(await fails({ chart: 'webshop' })).toContain('has no chart webshop. The nearest name is web-shop.');
    expect(await fails({ chart: 'constructor' })).toContain('has no chart constructor.');
    expect(await fails({ version: '1.0.1' })).toContain('The nearest are: 1.0.0, 1.1.0+build, 2.0.0-rc.1.');
  });

  it("is refused if the archive does not have the index's digest", async () => {
    const served = await repository({ edit: (listed) => Object.assign(listed, { digest: 'a'.repeat(64) }) });
    expect(await refusal(fetchChart(from(served), listing(served.url)), 'InvalidRequest')).toContain(
      `has the digest ${sha256(archive)}, but should have sha256:aaaa`,
    );
  });

  it('warns of a missing digest and of a deprecated chart', async () => {
    const served = await repository({ edit: (listed) => Object.assign(listed, { digest: '', deprecated: true }) });
    const context = listing(served.url);
    await fetchChart(from(served), context);
    expect(context.warnings).toEqual([expect.stringContaining('no digest'), expect.stringContaining('deprecated')]);
  });

  it('may compress its index, label a .tgz as gzip, and keep that elsewhere on its own host', async () => {
    const index = gzipSync('entries:\n  web-shop:\n  - {version: 1.0.0, urls: [../files/web.tgz]}\n');
    const { origin, requests } = await server(({ pathname }, _request, response) =>
      response.writeHead(200, { 'Content-Encoding': 'gzip' }).end(pathname.endsWith('.tgz') ? archive : index),
    );
    const context = listing({ url: `${origin}/charts`, ...listedLogin });
    expect((await fetchChart(from({ url: `${origin}/charts?sig=1` }), context)).archive).toEqual(archive);
    expect(requests.map(({ path }) => path)).toEqual(['/charts/index.yaml?sig=1', '/files/web.tgz?sig=1']);
    expect(loginsSeenBy({ requests })).toEqual([basic(login), basic(login)]);
  });
});

describe('a login', () => {
  it('that is missing or wrong is named as the cause', async () => {
    const served = await repository({ login });
    expect(await refusal(fetchChart(from(served), listing(served.url)), 'AccessDenied')).toContain('give a login');
    const wrong = listing({ url: served.url, username: 'robot', password: { env: 'OTHER' } });
    expect(await refusal(fetchChart(from(served), wrong), 'InvalidCredentials')).toContain('the login of entry0');
  });

  it('is not sent for a resource that the entry does not allow', async () => {
    const served = await repository({ login });
    await refusal(fetchChart(from(served), listing({ url: served.url, ...listedLogin, allow: [] })), 'AccessDenied');
    expect(served.requests).toEqual([]);
  });

  it('follows neither a redirect nor an index to another host', async () => {
    const files = await fileServer();
    const moved = await redirectTo(fileAt(files).chart);
    const served = await repository({ login, edit: (listed) => listed.urls.fill(fileAt(files).chart) });
    const context = listing({ url: moved.origin, ...listedLogin }, { url: served.url, ...listedLogin }, files.origin);
    expect((await fetchChart(fileAt(moved), context)).archive).toEqual(archive);
    expect((await fetchChart(from(served), context)).archive).toEqual(archive);
    expect(loginsSeenBy(moved)).toEqual([basic(login)]);
    expect(loginsSeenBy(files)).toEqual([]);
  });
});

describe('an address that is not listed', () => {
  it.each([
    ['http://127.0.0.1', 'does not use TLS'],
    ['https://127.0.0.1', 'is not a public address'],
    ['https://localhost', 'is not a public address'],
  ])('is not reached at %s: directly, by a redirect or by an index', async (start, reason) => {
    const files = await fileServer(start.startsWith('https') ? { tls } : {});
    const origin = `${start}:${new URL(files.origin).port}`;
    const moved = await redirectTo(`${origin}/web.tgz?token=planted`);
    const served = await repository({ edit: (listed) => listed.urls.fill(`${origin}/web.tgz`) });
    for (const source of [fileAt({ origin }), fileAt(moved), from(served)]) {
      expect(await refusal(fetchChart(source, listing(moved.origin, served.url)), 'AccessDenied')).toBe(
        `${origin} ${reason}. To fetch charts from there, list it in the setting chartRepositories.`,
      );
    }
    expect(files.requests).toEqual([]);
  });

  it('is not reached as a proxy from the environment', async () => {
    const [proxy, files] = [await fileServer(), await fileServer()];
    for (const name of ['http_proxy', 'HTTP_PROXY']) vi.stubEnv(name, proxy.origin);
    onTestFinished(() => void vi.unstubAllEnvs());
    await fetchChart(fileAt(files), listing(files.origin));
    expect([proxy.requests.length, files.requests.length]).toEqual([0, 1]);
  });
});

describe('a download', () => {
  async function failure(handle, code: string, source = fileAt) {
    const { origin } = await server((_url, request, response) => handle(response, request));
    return refusal(fetchChart(source({ origin }), listing(origin)), code);
  }

  it('stops at the limit, whether or not the size is announced', async () => {
    const announced = (response) => response.writeHead(200, { 'Content-Length': 2 ** 30 }).flushHeaders();
    const unending = (response) => response.write(Buffer.alloc(4 * 2 ** 20 + 1));
    expect(await failure(announced, 'ServiceLimitExceeded')).toContain('over the limit of 4 MiB');
    expect(await failure(unending, 'ServiceLimitExceeded')).toContain('over the limit of 4 MiB');
  });

  it('counts an index after it is decompressed', async () => {
    const bomb = Buffer.concat(Array(101).fill(gzipSync(Buffer.alloc(2 ** 20))));
    const handle = (response) => response.writeHead(200, { 'Content-Encoding': 'gzip' }).end(bomb);
    expect(await failure(handle, 'ServiceLimitExceeded', ({ origin }) => from({ url: origin }))).toContain('100 MiB');
  });

  it.each([
    [404, {}, 'InvalidRequest', 'answers 404'],
    [429, {}, 'Throttling', 'answers 429'],
    [503, {}, 'ServiceInternalError', 'answers 503'],
    [200, {}, 'InvalidRequest', 'is no .tgz'],
    [302, { location: '/again' }, 'InvalidRequest', 'more than 10 times'],
    [302, { location: 'data:,planted' }, 'InvalidRequest', 'not http(s)'],
    [200, { 'Content-Length': 99, Connection: 'close' }, 'NetworkFailure', 'ECONNRESET'],
  ])('that is answered %i %j fails with %s', async (status, headers, code, text) => {
    expect(await failure((response) => response.writeHead(status, headers).end('planted'), code)).toContain(text);
  });

  it('ends when the step does', async () => {
    const step = new AbortController();
    const stalled = await server((_url, _request, response) => response.write('a', () => step.abort()));
    const context = { ...listing(stalled.origin), signal: step.signal };
    expect(await refusal(fetchChart(fileAt(stalled), context), 'NetworkFailure')).toContain('ran out of time');
  });

  it('checks the certificate of a listed server too', async () => {
    const files = await fileServer({ tls });
    expect(await refusal(fetchChart(fileAt(files), listing(files.origin)), 'NetworkFailure')).toContain('give caCerts');
    const garbled = listing({ url: files.origin, caCerts: { env: 'CA' } });
    expect(await refusal(fetchChart(fileAt(files), garbled), 'InvalidRequest')).toContain('no certificate in PEM');
  });
});

it.each([
  [{ chart: 'web' }, '--chart with a folder or a .tgz'],
  [{ chart: 'web', repository: 'stable' }, 'repository: must be an https:// or oci:// URL'],
  [{ chart: 'web', repository: 'https://me:planted@127.0.0.1' }, 'must hold no login'],
  [{ chart: 'web', repository: 'https://127.0.0.1', version: 'newest' }, 'is no version or range'],
  [{ chart: 'oci://127.0.0.1/web', repository: 'oci://127.0.0.1' }, 'cannot be given when chart is a whole URL'],
  [{ chart: 'oci://me:planted@127.0.0.1/web' }, 'without a login'],
  [{ chart: '../web', repository: 'oci://127.0.0.1/team' }, 'must have a name of'],
  [{ chart: 'oci://127.0.0.1/web:^1' }, 'Give a range in version'],
  [{ chart: 'oci://127.0.0.1/web@sha256:abc' }, 'must have a digest of'],
])('the source %j is refused with advice', async (source, advice) => {
  expect(await refusal(fetchChart(source, listing()), 'InvalidRequest')).toContain(advice);
});
