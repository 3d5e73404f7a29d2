import { randomBytes } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { issueIdentity } from '../../infra/local/sandbox/certificates.ts';
import { fetchChart } from '../../shared/providers/helm/sources/fetch-chart.ts';
import { RegistryClient, registryLogin } from '../../shared/providers/helm/sources/registry-client.ts';
import { forThisTest, listedLogin, listing, login, loginsSeenBy, refusal } from '../support/chart-fetching.ts';
import {
  artifactOf,
  basic,
  packChart,
  sha256,
  startRegistry,
  startRepository,
  startServer,
  startStorage,
} from '../support/chart-servers.ts';

const tls = await issueIdentity('registry');
const charts = ['1.0.0', '1.1.0', '1.2.0+build', '2.0.0-rc.1', 'v1.3.0'].map((version) => packChart('web', version));
const [oldest] = charts;
const pin = artifactOf(oldest).digest;

const registry = (options = {}, served = charts) => forThisTest(startRegistry(served, options));
const server = (handle) => forThisTest(startServer((_url, request, response) => handle(response, request)));
const from = ({ url }, version = '1.0.0') => ({ repository: url, chart: 'web', version });

describe('a registry', () => {
  it.each([
    ['web', undefined, 'v1.3.0'],
    ['web', '1.3.0', 'v1.3.0'],
    ['web', '~1.2', '1.2.0+build'],
    ['web', '1.2.0+build', '1.2.0+build'],
    ['web:1.2.0_build', undefined, '1.2.0+build'],
    [`web@${pin}`, undefined, '1.0.0'],
    [`web:1.0.0@${pin}`, '^1', '1.0.0'],
  ])('gives for %s and the version %s the chart %s', async (name, wanted, version) => {
    const { url } = await registry({ tls });
    const { archive } = charts.find((chart) => chart.version === version);
    const fetched = await fetchChart({ chart: `${url}/${name}`, version: wanted }, listing({ url, caCerts: tls.ca }));
    expect(fetched).toEqual({ archive, version, digest: sha256(archive) });
  });

  it.each([
    ['web', '1.0.1', 'The nearest are: 1.0.0, 1.1.0, 1.2.0+build, v1.3.0.'],
    ['web:1.0.1', undefined, 'has no version 1.0.1.'],
    ['web:latest', undefined, 'has no tag latest.'],
    ['wbe', '1.0.0', 'was not found.'],
    [`web@${sha256('other')}`, undefined, 'has no manifest sha256:'],
    [`web@${pin}`, '1.1.0', 'is pinned to version 1.0.0'],
  ])('refuses %s at the version %s', async (chart, version, text) => {
    const { url, origin } = await registry();
    const fetching = fetchChart({ repository: url, chart, version }, listing(origin));
    expect(await refusal(fetching, 'InvalidRequest')).toContain(text);
  });

  it('is reached over plain HTTP only through an http:// entry', async () => {
    const served = await registry();
    await refusal(fetchChart(from(served), listing()), 'AccessDenied');
    await refusal(fetchChart(from(served), listing(served.url)), 'NetworkFailure');
    expect(served.requests).toEqual([]);
    expect((await fetchChart(from(served), listing(`${served.origin}/charts`))).version).toBe('1.0.0');
    expect(served.requests.map(({ path }) => path.split('/')[4])).toEqual(['manifests', 'blobs', 'blobs']);
  });

  it.each([artifactOf(oldest).manifest, ...artifactOf(oldest).blobs].map((part) => Buffer.from(part)))(
    'is refused if a part does not have its digest (%#)',
    async (part) => {
      const damage = (content) => (content.equals(part) ? Buffer.concat([content, Buffer.from(' ')]) : content);
      const served = await registry({ damage });
      const message = await refusal(fetchChart(from(served), listing(served.origin)), 'InvalidRequest');
      expect(message).toContain(`but should have ${sha256(part)}`);
    },
  );

  it('cannot answer a pinned digest with another manifest', async () => {
    const { host, origin } = await server((response) => response.end(artifactOf(charts[1]).manifest));
    const fetching = fetchChart({ chart: `oci://${host}/web@${pin}` }, listing(origin));
    expect(await refusal(fetching, 'InvalidRequest')).toContain(`but should have ${pin}`);
  });

  it('is told apart from a container image', async () => {
    const image = artifactOf(oldest).manifest.replace('cncf.helm.chart.content', 'oci.image.layer');
    const { host, origin } = await server((response) => response.end(image));
    const fetching = fetchChart(from({ url: `oci://${host}` }), listing(origin));
    expect(await refusal(fetching, 'InvalidRequest')).toContain('is no Helm chart');
  });

  it('is not asked for an archive that is too large', async () => {
    const archive = randomBytes(4 * 2 ** 20 + 1);
    const served = await registry({}, [{ ...oldest, archive }]);
    await refusal(fetchChart(from(served), listing(served.origin)), 'ServiceLimitExceeded');
    expect(served.requests.filter(({ path }) => path.includes(sha256(archive)))).toEqual([]);
  });

  it('cannot page its tags without end', async () => {
    const { host, origin } = await server((response) => response.writeHead(200, { Link: '<?a>; rel=next' }).end('{}'));
    const fetching = fetchChart(from({ url: `oci://${host}` }, '^1'), listing(origin));
    expect(await refusal(fetching, 'ServiceLimitExceeded')).toContain('Give an exact version');
  });

  it("may be named by a repository's index", async () => {
    const { url, origin } = await registry();
    const edit = (listed) => listed.urls.fill(`${url}/web:${listed.version}`);
    const index = await forThisTest(startRepository(charts, { edit }));
    expect((await fetchChart(from(index), listing(index.url, origin))).archive).toEqual(oldest.archive);
  });
});

describe('a login to a registry', () => {
  it.each(['basic', 'bearer'])('by %s works, stays away from the storage, and is named if wrong', async (auth) => {
    const storage = await forThisTest(startStorage(charts));
    const served = await registry({ auth, login, storage: storage.origin });
    const withLogin = (given) =>
      fetchChart(from(served, '<1.1'), listing({ url: served.origin, ...given }, storage.origin));
    expect((await withLogin(listedLogin)).archive).toEqual(oldest.archive);
    expect(storage.requests).toHaveLength(2);
    expect(loginsSeenBy(storage)).toEqual([]);
    await refusal(withLogin({ ...listedLogin, password: { env: 'OTHER' } }), 'InvalidCredentials');
    await refusal(withLogin({}), 'AccessDenied');
  });

  it('is not needed for an anonymous token, which is asked for once', async () => {
    const served = await registry({ auth: 'bearer' });
    expect((await fetchChart(from(served, '^1'), listing(served.origin))).version).toBe('v1.3.0');
    expect(served.requests.filter(({ path }) => path.startsWith('/token'))).toHaveLength(1);
  });

  it("goes to the registry's token service, if the address rule allows that", async () => {
    const realm = await server((response) => response.end('{"access_token":"planted-token"}'));
    const served = await registry({ auth: 'bearer', realm: realm.origin, token: 'planted-token' });
    const entry = { url: served.origin, ...listedLogin };
    await refusal(fetchChart(from(served), listing(entry)), 'AccessDenied');
    expect(realm.requests).toEqual([]);
    await fetchChart(from(served), listing(entry, realm.origin));
    expect(loginsSeenBy(realm)).toEqual([basic(login)]);
  });

  it("is never another entry's, even if the registry names that entry as its token service", async () => {
    const other = await registry({ auth: 'bearer', login });
    const served = await registry({ auth: 'bearer', realm: `${other.origin}/token` });
    await refusal(
      fetchChart(from(served), listing(served.origin, { url: other.origin, ...listedLogin })),
      'AccessDenied',
    );
    expect(other.requests).toHaveLength(1);
    expect(loginsSeenBy(other)).toEqual([]);
  });

  it('does not answer a challenge from where a redirect led, which must itself be listed', async () => {
    const storage = await server((response, { headers }) =>
      response.writeHead(401, { 'WWW-Authenticate': `Bearer realm="http://${headers.host}/token"` }).end(),
    );
    const served = await registry({ login, storage: storage.origin });
    const entry = { url: served.origin, ...listedLogin };
    expect(await refusal(fetchChart(from(served), listing(entry)), 'AccessDenied')).toContain('does not use TLS');
    await refusal(fetchChart(from(served), listing(entry, storage.origin)), 'AccessDenied');
    expect(storage.requests).toHaveLength(1);
    expect(loginsSeenBy(storage)).toEqual([]);
  });
});

// These tests stop at the login, so the registry's own host is never resolved.
describe('ECR', () => {
  const host = '123456789012.dkr.ecr.eu-west-3.amazonaws.com';
  const entry = { name: 'ecr', url: `oci://${host}` };
  const credentials = { accessKeyId: 'dummy', secretAccessKey: 'dummy' };
  async function ecrAnswering(status: number, body: object) {
    const { origin, requests } = await server((response) => response.writeHead(status).end(JSON.stringify(body)));
    return { requests, context: { ...listing(entry), ecr: { endpoint: origin, credentials } } };
  }

  it("gives a listed registry a token from the registry's Region, unless the entry has a password", async () => {
    const authorizationToken = btoa('AWS:short-lived');
    const { requests, context } = await ecrAnswering(200, { authorizationData: [{ authorizationToken }] });
    expect(await registryLogin(host, entry, context)).toBe(basic({ username: 'AWS', password: 'short-lived' }));
    expect(await registryLogin(host, { ...entry, ...listedLogin }, context)).toBe(basic(login));
    expect(await registryLogin(host, undefined, context)).toBeUndefined();
    expect(await registryLogin(host, { ...entry, url: `http://${host}` }, context)).toBeUndefined();
    expect(await registryLogin('public.ecr.aws', { ...entry, url: 'oci://public.ecr.aws' }, context)).toBeUndefined();
    expect(requests).toHaveLength(1);
    expect(requests[0].headers['x-amz-target']).toMatch(/\.GetAuthorizationToken$/);
    expect(requests[0].headers.authorization).toContain('/eu-west-3/ecr/');
  });

  it('names the permission that the role lacks', async () => {
    const { context } = await ecrAnswering(400, { __type: 'AccessDeniedException', message: 'planted' });
    expect(await refusal(registryLogin(host, entry, context), 'AccessDenied')).toContain('ecr:GetAuthorizationToken');
  });

  it('must be listed', () => {
    expect(() => new RegistryClient({ host, name: 'web' }, listing())).toThrow(`Add { url: "oci://${host}" } to`);
  });
});
