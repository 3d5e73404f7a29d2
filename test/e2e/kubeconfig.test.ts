import { existsSync, lstatSync, readFileSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, paths } from '../support/objects.ts';
import { expiredIdToken, startIssuer } from '../support/oidc-issuer.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';
import { startTunnel } from '../support/tunnel.ts';

const cluster = sharedCluster();
const folder = temporaryFolder();
const namespace = await cluster.namespace();
const home = cluster.config.clusters[0].cluster;
const port = Number(new URL(home.server).port);
const tokenOf = (user: string) => cluster.config.users.find(({ name }) => name === user).user.token;

// A service account's token is a JWT that the cluster accepts, so it can stand in for an ID token.
await cluster.kubectl(['create', 'serviceaccount', 'oidc', '-n', namespace]);
const binding = ['oidc', '--clusterrole=cluster-admin', `--serviceaccount=${namespace}:oidc`];
await cluster.kubectl(['create', 'rolebinding', ...binding, '-n', namespace]);
const idToken = (await cluster.kubectl(['create', 'token', 'oidc', '-n', namespace])).trim();

const kubeconfigOf = (user: object = { token: tokenOf('admin') }, place = {}) =>
  dump(
    {
      'current-context': 'lab',
      clusters: [{ name: 'lab', cluster: { ...home, ...place } }],
      users: [{ name: 'lab', user }],
      contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab' } }],
    },
    { lineWidth: -1 },
  );

const [proxy, variableIssuer] = await Promise.all([startTunnel(port), startIssuer(idToken)]);
vi.stubEnv('HTTPS_PROXY', proxy.url.replace('//', '//someone:proxy-password@'));
vi.stubEnv('NO_PROXY', 'localhost');
vi.stubEnv('OIDC_KUBECONFIG', kubeconfigOf(variableIssuer.user));

const names = 'tokenFile as headers gzip rerun refused info missing oidc twin revoked socks direct proxied'.split(' ');
const connections = Object.fromEntries(names.map((name) => [name, connectionTo({ kubeconfig: join(folder, name) })]));
connections.proxied.proxyFromEnvironment = true;
connections.variable = { provider: 'kubernetes', kubeconfig: { env: 'OIDC_KUBECONFIG' } };
const davit = await startDavit({ connections });
afterAll(async () => {
  await davit.stop();
  await proxy.close();
  variableIssuer.close();
  vi.unstubAllEnvs();
});

const write = (name: string, text: string, mode?: number) => writeFileSync(join(folder, name), text, { mode });
const read = (name: string) => readFileSync(join(folder, name), 'utf8');
const resourceOn = (connection: string) => manifest([configMap(connection.toLowerCase())], { namespace, connection });
const plan = (connection: string) => davit.plan(connection, resourceOn(connection));

async function relayFor(name: string, onTestFinished, user?, place = {}) {
  const relay = await startRelay(cluster, join(folder, name));
  onTestFinished(relay.close);
  const relayed = JSON.parse(read(name)).clusters[0].cluster;
  write(name, kubeconfigOf(user, { ...relayed, ...place }));
  return relay;
}

describe.concurrent('a user', () => {
  test('has its tokenFile read beside the kubeconfig, anew, and in preference to its token', async () => {
    write('tokenFile', kubeconfigOf({ token: tokenOf('limited'), tokenFile: 'token.txt' }));
    await fails(plan('tokenFile'), 'AccessDenied');
    write('token.txt', `${tokenOf('admin')}\n`);
    await succeeds(plan('tokenFile'));
    write('token.txt', 'revoked-token');
    expect(await fails(plan('tokenFile'), 'InvalidCredentials')).toContain('tokenFile');
    write('tokenFile', kubeconfigOf({ 'token-file': 'token.txt' }));
    expect(await fails(plan('tokenFile'), 'InvalidCredentials')).toContain('tokenFile');
  });

  test('has the rights of the user and the groups that it impersonates', async () => {
    write('as', kubeconfigOf({ token: tokenOf('admin'), as: 'zoë' }));
    expect(await fails(plan('as'), 'AccessDenied')).toContain('User "zoë" cannot');
    write('as', kubeconfigOf({ token: tokenOf('admin'), as: 'zoë', 'as-groups': ['staff', 'system:masters'] }));
    await succeeds(plan('as'));
  });

  test('passes on the UID and the extras that it impersonates', async ({ onTestFinished }) => {
    const extra = { 'example.com/team': ['a', 'b'] };
    const user = { token: tokenOf('admin'), as: 'x', 'as-uid': '7', 'as-groups': ['system:masters'] };
    const relay = await relayFor('headers', onTestFinished, { ...user, 'as-user-extra': extra });
    let headers: object;
    relay.meddle = (_request, incoming) => {
      headers = incoming.headersDistinct;
      // The relay would otherwise join the groups and extras that it passes on.
      Object.assign(incoming.headers, headers, { host: incoming.headers.host });
    };
    await succeeds(plan('headers'));
    expect(headers).toMatchObject({ 'impersonate-uid': ['7'], 'impersonate-extra-example.com%2fteam': ['a', 'b'] });
  });
});

describe.concurrent('an exec plugin', () => {
  /** It prints the token in NAME.token, and adds what it was told to NAME.runs. */
  function plugin(name: string, more = {}) {
    const status = '"status":{"token":"%s","expirationTimestamp":"2999-01-01T00:00:00Z"}';
    const script = `echo "$KUBERNETES_EXEC_INFO" >> "$0.runs"; printf '{${status}}' "$(cat "$0.token")"`;
    const args = ['-c', script, join(folder, name)];
    return { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: 'sh', args, ...more } };
  }
  const runsOf = (name: string) =>
    read(`${name}.runs`)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));

  test('runs again when its token is refused before it expires, and not before', async ({ onTestFinished }) => {
    const relay = await relayFor('rerun', onTestFinished, plugin('rerun'));
    write('rerun.token', idToken);
    await succeeds(plan('rerun'));
    await succeeds(plan('rerun'));
    expect(runsOf('rerun')).toHaveLength(1);

    relay.meddle = (_request, { headers }) => (headers.authorization.includes(idToken) ? 401 : undefined);
    write('rerun.token', tokenOf('admin'));
    await succeeds(plan('rerun'));
    expect(runsOf('rerun')).toHaveLength(2);
  });

  test('fails the operation if its next token is refused too, and is asked again by the next', async () => {
    write('refused', kubeconfigOf(plugin('refused')));
    write('refused.token', 'revoked-token');
    expect(await fails(plan('refused'), 'InvalidCredentials')).toContain('plugin was run again');
    write('refused.token', tokenOf('admin'));
    await succeeds(plan('refused'));
  });

  test('is told about the cluster with provideClusterInfo', async () => {
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'lab' } }];
    write('info', kubeconfigOf(plugin('info', { provideClusterInfo: true }), { extensions }));
    write('info.token', tokenOf('admin'));
    await succeeds(plan('info'));
    expect(runsOf('info')[0].spec).toEqual({ interactive: false, cluster: { ...home, config: { audience: 'lab' } } });
  });

  test('that is missing or fails is explained, without the secrets that it was given', async () => {
    write('missing', kubeconfigOf({ exec: { command: './absent', installHint: 'Ask the platform team.' } }));
    expect(await fails(plan('missing'), 'InvalidCredentials')).toContain('was not found. Ask the platform team.');
    const args = ['-c', 'cat; echo "bad flag $0" >&2; exit 3', '--client-secret=hunter2hunter2'];
    write('missing', kubeconfigOf({ exec: { command: 'sh', args } }));
    const message = await fails(plan('missing'), 'InvalidCredentials');
    expect(message).toContain('ended with 3: bad flag');
    expect(message).not.toContain('hunter2');
  });
});

describe.concurrent('an expired OIDC token', () => {
  test('is refreshed once by all who share the file, and saved with nothing else changed', async (context) => {
    const issuer = await startIssuer(idToken);
    context.onTestFinished(issuer.close);
    const [first, before] = [issuer.refreshToken, `# Kept by hand.\n${kubeconfigOf(issuer.user)}`];
    write('twin', before, 0o640);
    symlinkSync('twin', join(folder, 'oidc'));
    write('twin.lock', '');
    utimesSync(join(folder, 'twin.lock'), 0, 0);

    await Promise.all(['oidc', 'twin'].map((name) => succeeds(davit.apply(name, resourceOn(name)))));
    expect(issuer.refreshes).toBe(1);
    expect(read('twin')).toBe(before.replace(expiredIdToken, idToken).replace(first, issuer.refreshToken));
    expect(statSync(join(folder, 'twin')).mode & 0o777).toBe(0o640);
    expect(lstatSync(join(folder, 'oidc')).isSymbolicLink()).toBe(true);
    expect(existsSync(join(folder, 'twin.lock'))).toBe(false);
  });

  test('in a variable is refreshed in memory, with a warning', async () => {
    await succeeds(plan('variable'));
    expect((await succeeds(plan('variable'))).warnings).toContainEqual(expect.stringContaining('only in memory'));
    expect(variableIssuer.refreshes).toBe(1);
  });

  test('whose refresh token is refused asks for a login, and quotes neither', async ({ onTestFinished }) => {
    const issuer = await startIssuer(idToken);
    onTestFinished(issuer.close);
    write('revoked', kubeconfigOf(issuer.user).replace(issuer.refreshToken, 'used-up-token'));
    const message = await fails(plan('revoked'), 'InvalidCredentials');
    expect(message).toContain('refused the refresh-token (invalid_grant). Log in again.');
    expect(message).not.toContain('used-up');
  });
});

describe.concurrent('a cluster', () => {
  test('is reached through a socks5 proxy, which resolves its name', async ({ onTestFinished }) => {
    const tunnel = await startTunnel(port, 'socks5');
    onTestFinished(tunnel.close);
    for (const server of [home.server, `https://localhost:${port}`]) {
      write('socks', kubeconfigOf(undefined, { server, 'proxy-url': tunnel.url }));
      await succeeds(plan('socks'));
    }
    expect([...tunnel.asked]).toEqual(['127.0.0.1', 'localhost']);

    write('socks', kubeconfigOf(undefined, { 'proxy-url': tunnel.url, 'tls-server-name': 'another.invalid' }));
    expect(await fails(plan('socks'), 'NetworkFailure')).toMatch(/certificate's altnames.*socks5:.* from proxy-url/s);
  });

  test('is reached through HTTPS_PROXY only if its connection says so, and NO_PROXY does not', async () => {
    write('direct', kubeconfigOf(undefined, { 'tls-server-name': 'another.invalid' }));
    const message = await fails(plan('direct'), 'NetworkFailure');
    expect(message).toMatch(/HTTPS_PROXY is set, but was not used.*proxyFromEnvironment/);
    expect(message).not.toContain('proxy-password');

    write('proxied', kubeconfigOf(undefined, { server: `https://localhost:${port}` }));
    await succeeds(plan('proxied'));
    expect(proxy.connections()).toBe(0);
    write('proxied', kubeconfigOf());
    await succeeds(plan('proxied'));
    expect(proxy.connections()).toBeGreaterThan(0);
  });

  test('sends large answers compressed, unless disable-compression is set', async ({ onTestFinished }) => {
    const data = { text: 'compressible '.repeat(20_000) };
    const large = manifest([configMap('gzip', data)], { namespace, connection: 'gzip', adopt: true });
    await cluster.post(paths.configMap(namespace), configMap('gzip', data));
    async function encodingsWith(place) {
      const relay = await relayFor('gzip', onTestFinished, undefined, place);
      const encodings = new Set();
      relay.meddle = (_request, _incoming, outgoing) => {
        // Setting a header makes the response keep those that the relay passes on.
        outgoing.setHeader('via', 'relay').on('finish', () => encodings.add(outgoing.getHeader('content-encoding')));
      };
      expect((await succeeds(davit.plan('gzip', large))).summary).toEqual({ adopt: 1 });
      return encodings;
    }
    expect(await encodingsWith({})).toContain('gzip');
    expect(await encodingsWith({ 'disable-compression': true })).not.toContain('gzip');
  });
});
