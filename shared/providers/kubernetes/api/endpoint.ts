import type { Agent } from 'node:http';
import { DavitError } from '../../../model/errors.ts';
import type { Access } from '../../../model/provider.ts';
import { agentFor, type Tls } from '../../http/agent.ts';
import type { Headers } from '../../http/exchange.ts';
import { type Route, routeTo } from '../../http/proxy.ts';
import type { KubernetesConnection } from '../connection.ts';
import { impersonationHeaders, loginOf, refusalAdvice, tlsOf } from './kubeconfig/credentials.ts';
import { type Kubeconfig, type Login, loadKubeconfig, unusable } from './kubeconfig/load.ts';

/** What another function needs to reach a cluster as this one does, as plain JSON. */
export interface BorrowedAccess {
  server: string;
  headers: Headers;
  tls: Tls;
  proxy?: string;
}

/** A cluster's address, and the credentials for it. */
export interface Endpoint {
  server: string;
  /** The ARN of an EKS cluster. Unlike the URL, it stays the same when the cluster is rebuilt. */
  arn?: string;
  tls: Tls;
  proxy?: string;
  agent: Agent;
  headers: Headers;
  disableCompression?: boolean;
  /** Called after a 401. Returns the endpoint with a new credential, or undefined if there is none. */
  renew?(): Promise<Endpoint | undefined>;
  /** The error for a 401. */
  unauthorized(): DavitError;
  /** Adds advice to the error for a request that got no answer. */
  unreachable?(error: DavitError): DavitError;
}

export async function endpointOf(connection: KubernetesConnection, access: Access): Promise<Endpoint> {
  const { eks, kubeconfig: source } = connection;
  // The EKS code is loaded on first use, because its AWS clients add to a cold start.
  if (eks) return (await import('../eks/endpoint.ts')).eksEndpoint(eks, access);
  if (!source) throw new DavitError('InvalidRequest', `Connection ${access.connection} needs kubeconfig or eks.`);

  const text = await access.credential(source);
  const kubeconfig = loadKubeconfig(text, { ...connection, name: access.connection, source });
  for (const warning of kubeconfig.warnings) access.warn(warning);
  return endpointWith(await loginOf(kubeconfig, access), kubeconfig, access);
}

async function endpointWith(login: Login, kubeconfig: Kubeconfig, access: Access): Promise<Endpoint> {
  const { cluster, user } = kubeconfig;
  const { agent, route, tls } = await agentOf(kubeconfig, login);

  async function renew(): Promise<Endpoint | undefined> {
    const next = await loginOf(kubeconfig, access, login);
    return JSON.stringify(next) === JSON.stringify(login) ? undefined : endpointWith(next, kubeconfig, access);
  }
  // Requests that get a 401 at the same time share one renewal.
  let renewal: Promise<Endpoint | undefined> | undefined;
  const refused = `The cluster of connection ${access.connection} refused its credential.`;
  return {
    server: cluster.server.replace(/\/+$/, ''),
    tls,
    proxy: route.proxy?.href,
    agent,
    headers: { ...impersonationHeaders(user), ...(login.authorization && { Authorization: login.authorization }) },
    disableCompression: cluster['disable-compression'],
    renew: () => (renewal ??= renew()),
    unauthorized: () => new DavitError('InvalidCredentials', `${refused} ${refusalAdvice(user)}`),
    unreachable: ({ code, message }) => new DavitError(code, `${message} ${route.note}`.trim()),
  };
}

export async function agentOf(
  kubeconfig: Kubeconfig,
  login: Login = {},
): Promise<{ agent: Agent; route: Route; tls: Tls }> {
  const { cluster, settings } = kubeconfig;
  const url = new URL(cluster.server);
  const route = routeTo(url, { proxyUrl: cluster['proxy-url'], fromEnvironment: settings.proxyFromEnvironment });
  if ('problem' in route) throw new DavitError('InvalidRequest', `Connection ${settings.name}: ${route.problem}`);
  const tls = { ...(await tlsOf(kubeconfig)), ...login.certificate };
  const agent = await agentFor(url, tls, route.proxy).catch(({ code }: NodeJS.ErrnoException) => {
    throw unusable(settings, `has a certificate or key that cannot be read (${code}). Each must be whole, and PEM.`);
  });
  return { agent, route, tls };
}
