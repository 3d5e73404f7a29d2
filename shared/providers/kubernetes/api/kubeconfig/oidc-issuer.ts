import { DavitError } from '../../../../model/errors.ts';
import { agentFor } from '../../../http/agent.ts';
import { exchange, type Headers, type Response, retryAfter } from '../../../http/exchange.ts';
import { routeTo } from '../../../http/proxy.ts';
import { type Kubeconfig, pemOf, unusable } from './load.ts';
import { isToken } from './schema.ts';

/** OIDC tokens, under the keys that a kubeconfig uses. */
export type Tokens = { 'id-token'?: string; 'refresh-token'?: string };

/**
 * The time limit for a whole refresh. The step's signal is not used, because an aborted response may hold the only
 * valid refresh token.
 */
export const refreshSeconds = 20;

export function configOf({ user }: Kubeconfig): Record<string, string | undefined> {
  const entries = Object.entries(user['auth-provider']?.config ?? {});
  return Object.fromEntries(entries.flatMap(([key, value]) => (value ? [[key, String(value).trim()]] : [])));
}

const isUrl = (text: unknown): text is string => /^https?:\/\//.test(String(text)) && URL.canParse(String(text));

/** Trades a refresh token for new tokens at the issuer that the kubeconfig names. */
export async function refreshTokens(kubeconfig: Kubeconfig, refreshToken?: string): Promise<Tokens> {
  const { 'idp-issuer-url': issuer, 'client-id': clientId, 'client-secret': secret } = configOf(kubeconfig);
  const failure = (cause: string) => unusable(kubeconfig.settings, `needs a new OIDC token, but ${cause}`);
  if (!refreshToken) throw failure('has no refresh-token. Log in again.');
  if (!clientId || !isUrl(issuer)) throw failure('lacks client-id, or a URL in idp-issuer-url. Add it.');

  const ask = issuerClient(kubeconfig);
  const discovery = await ask(`${issuer.replace(/\/+$/, '')}/.well-known/openid-configuration`);
  const endpoint = discovery.body?.token_endpoint;
  if (!isUrl(endpoint) || (issuer.startsWith('https:') && !endpoint.startsWith('https:'))) {
    throw failure(`its issuer names no secure token endpoint (${discovery.status}). Check idp-issuer-url.`);
  }

  // Issuers take a client's secret in the header or in the form, and client-go tries them in this order.
  const grant = { grant_type: 'refresh_token', refresh_token: refreshToken };
  const basic = `Basic ${btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(secret ?? '')}`)}`;
  let answer = secret ? await ask(endpoint, grant, { Authorization: basic }) : undefined;
  if (!answer || (answer.status >= 400 && answer.body?.error !== 'invalid_grant')) {
    answer = await ask(endpoint, { ...grant, client_id: clientId, ...(secret && { client_secret: secret }) });
  }

  const { id_token: idToken, refresh_token: rotated, error } = answer.body ?? {};
  if (answer.status !== 200) {
    // Only the standard code is shown, since a description may quote the token.
    const code = /^(invalid|unauthorized|unsupported|access)_[a-z_]+$/.test(String(error)) ? error : answer.status;
    throw failure(`its issuer refused the refresh-token (${code}). Log in again.`);
  }
  if (typeof idToken !== 'string' || !isToken(idToken)) {
    throw failure('its issuer sent no id_token. Log in again, with the scope openid.');
  }
  return { 'id-token': idToken, 'refresh-token': typeof rotated === 'string' && rotated ? rotated : refreshToken };
}

/** Gives a function that sends a GET, or with a form a POST. */
function issuerClient(kubeconfig: Kubeconfig) {
  const { name, proxyFromEnvironment } = kubeconfig.settings;
  const peer = `The OIDC issuer of connection ${name}`;
  const signal = AbortSignal.timeout(refreshSeconds * 1000);
  return async (url: string, form?: Record<string, string>, headers?: Headers): Promise<Response> => {
    const route = routeTo(new URL(url), { fromEnvironment: proxyFromEnvironment });
    if ('problem' in route) throw new DavitError('InvalidRequest', `Connection ${name}: ${route.problem}`);
    const ca = await pemOf(kubeconfig, configOf(kubeconfig), 'idp-certificate-authority');
    const response = await exchange(peer, {
      method: form ? 'POST' : 'GET',
      url,
      headers: {
        Accept: 'application/json',
        ...(form && { 'Content-Type': 'application/x-www-form-urlencoded' }),
        ...headers,
      },
      body: form && new URLSearchParams(form).toString(),
      agent: await agentFor(new URL(url), { ca }, route.proxy),
      signal,
    }).catch(({ code, message }: DavitError) => {
      throw new DavitError(code, `${message} ${route.note}`.trim());
    });
    if (response.status !== 429 && response.status < 500) return response;
    const code = response.status === 429 ? 'Throttling' : 'ServiceInternalError';
    throw new DavitError(code, `${peer} answered ${response.status}.`, retryAfter(response));
  };
}
