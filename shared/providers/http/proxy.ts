import { BlockList, isIP } from 'node:net';

/** The proxy for one server, if any, and what an error should say about it. */
export interface Route {
  proxy?: URL;
  /** Sentences to add to a network error, or an empty string. They never hold the proxy's password. */
  note: string;
}

export interface ProxySettings {
  /** The kubeconfig's `proxy-url`, which takes precedence over the environment. */
  proxyUrl?: string;
  fromEnvironment?: boolean;
}

export const proxyRule = 'must be an http, https or socks5 URL';

export const isProxyUrl = (text: string): boolean =>
  /^(https?|socks(4a?|5h?)?):\/\/./i.test(text) && URL.canParse(text);

/** The URL's host name, without the brackets of an IPv6 address. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

const variable = (env: NodeJS.ProcessEnv, name: string) => (env[name] || env[name.toLowerCase()] || '').trim();

/** Chooses the proxy for a server. Returns `problem` if the proxy variable that applies is not a valid URL. */
export function routeTo(
  server: URL,
  { proxyUrl, fromEnvironment }: ProxySettings,
  env = process.env,
): Route | { problem: string } {
  if (proxyUrl) return through(proxyUrl, 'proxy-url');
  const name = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const value = variable(env, name);
  if (!value) return { note: variable(env, 'HTTPS_PROXY') && 'HTTPS_PROXY is set, but is only for https servers.' };
  if (isExempt(server, variable(env, 'NO_PROXY'))) return { note: `${name} is set, but NO_PROXY exempts this server.` };
  if (!fromEnvironment) {
    const ways =
      'set proxyFromEnvironment on the connection (--proxy-from-environment), or proxy-url in the kubeconfig';
    return { note: `${name} is set, but was not used. To go through that proxy, ${ways}.` };
  }
  const url = value.includes('://') ? value : `http://${value}`;
  return isProxyUrl(url) ? through(url, name) : { problem: `${name} ${proxyRule}.` };
}

function through(url: string, source: string): Route {
  const proxy = new URL(url);
  return { proxy, note: `The request went by way of the proxy ${proxy.protocol}//${proxy.host}, from ${source}.` };
}

/** NO_PROXY as Go, and so kubectl, reads it: `*`, addresses, CIDR ranges and domains, with or without a port. */
function isExempt(server: URL, noProxy: string): boolean {
  const host = hostOf(server);
  const port = server.port || (server.protocol === 'https:' ? '443' : '80');
  return noProxy
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      if (entry === '*') return true;
      const [, name = entry, onlyPort = port] =
        /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
      if (!name || onlyPort !== port) return false;
      if (isIP(host)) return isInRange(host, name);
      const domain = name.replace(/^\*\./, '.');
      return domain.startsWith('.') ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`);
    });
}

function isInRange(address: string, range: string): boolean {
  const [family, bits] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const [network = '', prefix = `${bits}`] = range.split('/');
  if (isIP(network) !== isIP(address) || !/^\d+$/.test(prefix) || Number(prefix) > bits) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(prefix), family);
  return list.check(address, family);
}
