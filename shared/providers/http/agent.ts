import type { Agent, ClientRequestArgs } from 'node:http';
import type { AgentOptions } from 'node:https';
import type { Duplex } from 'node:stream';
import { connect, createSecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { hostOf } from './proxy.ts';

/** Certificates and keys are PEM. `ca` replaces the system's roots. */
export interface Tls {
  ca?: string;
  cert?: string;
  key?: string;
  servername?: string;
  insecure?: boolean;
}

/** Idle connections are closed after this long, before a load balancer drops them without notice. */
export const idleMs = 30_000;

/** Agents are cached across invocations, so that their open connections are reused. */
const agents = new LRUCache<string, Promise<Agent>>({ max: 50 });

/** The agent for a server, directly or through a proxy. Throws OpenSSL's error if a certificate or key is unusable. */
export function agentFor(server: URL, tls: Tls, proxy?: URL): Promise<Agent> {
  const key = JSON.stringify([server.origin, tls, proxy]);
  const agent = agents.get(key) ?? createAgent(server.protocol === 'https:', tls, proxy);
  agents.set(key, agent);
  return agent;
}

async function createAgent(secure: boolean, { ca, cert, key, servername, insecure }: Tls, proxy?: URL): Promise<Agent> {
  const options: AgentOptions = {
    keepAlive: true,
    timeout: idleMs,
    // One TLS context is shared, so that each connection does not parse the certificates again.
    secureContext: createSecureContext({ ca, cert, key }),
    ...(servername && { servername }),
    ...(insecure && { rejectUnauthorized: false }),
  };
  if (proxy?.protocol.startsWith('http')) {
    const { HttpProxyAgent, HttpsProxyAgent } = (await import('hpagent')).default;
    return new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy });
  }
  const agent = new (process.getBuiltinModule(secure ? 'node:https' : 'node:http').Agent)(options);
  return proxy ? Object.assign(agent, { createConnection: await socksConnector(proxy, secure) }) : agent;
}

/**
 * Connects through a SOCKS proxy. The package socks-proxy-agent is not used, because it checks the certificate of a
 * server at an IP address against "localhost".
 */
async function socksConnector(url: URL, secure: boolean) {
  const { SocksClient } = (await import('socks')).default;
  const proxy = {
    type: url.protocol.startsWith('socks4') ? (4 as const) : (5 as const),
    host: hostOf(url),
    port: Number(url.port || 1080),
    userId: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
  };
  return (options: ClientRequestArgs, done: (error: Error | null, socket?: Duplex) => void): undefined => {
    const destination = { host: String(options.host), port: Number(options.port) };
    SocksClient.createConnection({ proxy, destination, command: 'connect' })
      .then(({ socket }) => (secure ? connect({ ...options, ...destination, path: undefined, socket }) : socket))
      .then((socket) => done(null, socket), done);
  };
}
