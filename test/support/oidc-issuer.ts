import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { issueIdentity } from '../../infra/local/sandbox/certificates.ts';

export const expiredIdToken = `e30.${Buffer.from('{"exp":1}').toString('base64url')}.unsigned`;

/** An OIDC issuer on loopback whose refresh tokens work once. It hands out `idToken`, and takes secrets in the form. */
export async function startIssuer(idToken: string) {
  const { ca, ...identity } = await issueIdentity('issuer');
  const issuer = { refreshToken: randomUUID(), refreshes: 0, close: () => server.close().closeAllConnections() };
  const server = createServer(identity, async (request, response) => {
    const answer = (status: number, body) => response.writeHead(status).end(JSON.stringify(body));
    if (request.method === 'GET') return answer(200, { token_endpoint: `${url}/token` });
    const form = new URLSearchParams(await text(request));
    if (form.get('client_secret') !== 'client-secret-value') return answer(401, { error: 'invalid_client' });
    const given = form.get('refresh_token');
    if (given !== issuer.refreshToken) return answer(400, { error: 'invalid_grant', error_description: given });
    Object.assign(issuer, { refreshToken: randomUUID(), refreshes: issuer.refreshes + 1 });
    // Long enough for another function to arrive with the token that has just been used up.
    await sleep(200);
    answer(200, { id_token: idToken, refresh_token: issuer.refreshToken });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${server.address().port}`;
  const config = {
    'idp-issuer-url': url,
    'idp-certificate-authority-data': btoa(ca),
    'client-id': 'davit',
    'client-secret': 'client-secret-value',
    'id-token': expiredIdToken,
    'refresh-token': issuer.refreshToken,
  };
  return Object.assign(issuer, { user: { 'auth-provider': { name: 'oidc', config } } });
}
