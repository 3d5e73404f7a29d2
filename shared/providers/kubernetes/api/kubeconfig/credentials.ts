import type { RequestOptions } from 'node:https';
import type { Access } from '../../../../model/provider.ts';
import type { Tls } from '../../../http/agent.ts';
import type { Headers } from '../../../http/exchange.ts';
import { fileNamedBy, type Kubeconfig, type Login, pemOf, unusable } from './load.ts';
import { isToken, type User } from './schema.ts';

export async function tlsOf(kubeconfig: Kubeconfig): Promise<Tls> {
  const { cluster, user } = kubeconfig;
  const insecure = cluster['insecure-skip-tls-verify'];
  return {
    ca: insecure ? undefined : await pemOf(kubeconfig, cluster, 'certificate-authority'),
    cert: await pemOf(kubeconfig, user, 'client-certificate'),
    key: await pemOf(kubeconfig, user, 'client-key'),
    servername: cluster['tls-server-name'],
    insecure,
  };
}

/** `refused` is a login that the server has answered with 401, and that must not be taken from a cache again. */
export async function loginOf(kubeconfig: Kubeconfig, access: Access, refused?: Login): Promise<Login> {
  const { exec, 'auth-provider': provider, username, password = '' } = kubeconfig.user;
  const token = await tokenOf(kubeconfig);
  if (token) return { authorization: `Bearer ${token}` };
  // The exec and OIDC code is loaded on first use, because each adds to a cold start.
  if (exec) return (await import('./exec.ts')).execLogin(kubeconfig, exec, refused);
  if (provider?.name === 'oidc') return (await import('./oidc.ts')).oidcLogin(kubeconfig, access, refused);
  if (provider) return legacyLogin(kubeconfig);
  return username ? { authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` } : {};
}

const tokenFileOf = (user: User) => user.tokenFile ?? (user.token ? undefined : user['token-file']);

/** As in client-go, `tokenFile` takes precedence, and `token` is the fallback when the file cannot be read. */
export async function tokenOf(kubeconfig: Kubeconfig): Promise<string | undefined> {
  const { token } = kubeconfig.user;
  const tokenFile = tokenFileOf(kubeconfig.user);
  if (!tokenFile) return token;
  try {
    const read = (await fileNamedBy(kubeconfig, 'tokenFile', tokenFile)).trim();
    if (isToken(read)) return read;
    throw unusable(
      kubeconfig.settings,
      'has a tokenFile that is empty, or not one line of ASCII. It must hold the token alone.',
    );
  } catch (error) {
    if (token) return token;
    throw error;
  }
}

/** The library's KubeConfig objects are cached, because each holds the token of its auth provider. */
const legacyConfigs = new WeakMap<Kubeconfig, InstanceType<typeof import('./library.ts').KubeConfig>>();

/** The auth providers that kubectl has dropped, such as `gcp` and `azure`, are left to the library. */
async function legacyLogin(kubeconfig: Kubeconfig): Promise<Login> {
  const config = legacyConfigs.get(kubeconfig) ?? new (await import('./library.ts')).KubeConfig();
  legacyConfigs.set(kubeconfig, config);
  const cluster = { name: 'cluster', server: kubeconfig.cluster.server, skipTLSVerify: true };
  config.loadFromClusterAndUser(cluster, { name: 'user', authProvider: kubeconfig.user['auth-provider'] });
  const options: RequestOptions & { headers?: { Authorization?: string } } = {};
  await config.applyToHTTPSOptions(options).catch(() => {
    // The library's error is dropped, because it may quote a token that the provider's command printed.
    throw unusable(
      kubeconfig.settings,
      'has an auth-provider that gave no token. Log in again, or use an exec plugin.',
    );
  });
  return { authorization: options.headers?.Authorization?.trim() };
}

export function impersonationHeaders(user: User): Headers {
  // Node sends a header's characters as single bytes, and the server reads UTF-8.
  const utf8 = (value: string) => Buffer.from(value).toString('latin1');
  const escaped = (key: string) => encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
  const wanted: [string, string | string[] | undefined][] = [
    ['User', user.as],
    ['Uid', user['as-uid']],
    ['Group', user['as-groups']],
    ...Object.entries(user['as-user-extra'] ?? {}).map(([key, values]): [string, string[]] => [
      `Extra-${escaped(key)}`,
      values,
    ]),
  ];
  return Object.fromEntries(
    wanted.flatMap(([name, values]) => (values?.length ? [[`Impersonate-${name}`, [values].flat().map(utf8)]] : [])),
  );
}

/** What to do about a 401, once a renewal has not helped. */
export function refusalAdvice(user: User): string {
  const { token, exec, 'auth-provider': provider } = user;
  if (tokenFileOf(user)) return "Renew the token in the kubeconfig's tokenFile.";
  if (!token && exec)
    return "The kubeconfig's plugin was run again, which did not help. Log in again, or clear its cache.";
  return !token && provider ? 'Log in again.' : 'Renew the kubeconfig.';
}
