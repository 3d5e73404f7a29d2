import { once } from 'node:events';
import { createServer } from 'node:https';
import { afterAll, expect, it } from 'vitest';
import { issueIdentity } from '../../infra/local/sandbox/certificates.ts';
import { Client } from '../../shared/providers/kubernetes/api/client.ts';
import { endpointOf } from '../../shared/providers/kubernetes/api/endpoint.ts';

// The sandbox takes only tokens, so this server says what other credential arrived.
const [{ ca, ...identity }, { cert, key }] = await Promise.all([issueIdentity('server'), issueIdentity('someone')]);
const server = createServer(
  { ...identity, requestCert: true, rejectUnauthorized: false },
  ({ socket, headers }, answer) =>
    answer.end(JSON.stringify({ name: socket.getPeerCertificate().subject?.CN, authorization: headers.authorization })),
);
await once(server.listen(0, '127.0.0.1'), 'listening');
afterAll(() => server.close().closeAllConnections());

async function arrivalOf(user, source: object = { env: 'KUBECONFIG_TEXT' }) {
  const cluster = { server: `https://127.0.0.1:${server.address().port}`, 'certificate-authority-data': btoa(ca) };
  const text = JSON.stringify({
    'current-context': 'a',
    clusters: [{ name: 'a', cluster }],
    users: [{ name: 'a', user }],
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
  });
  const access = { connection: 'lab', signal: new AbortController().signal, credential: async () => text };
  const client = new Client(await endpointOf({ kubeconfig: source }, access), access);
  return (await client.send({ method: 'GET', path: '/' })).body;
}

const printing = (status) => ({ exec: { command: 'printf', args: ['%s', JSON.stringify({ status })] } });
const gcp = { 'auth-provider': { name: 'gcp', config: { 'access-token': 'from-gcp' } } };

it.each([
  [
    'a client certificate',
    { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) },
    { name: 'someone' },
  ],
  ["a plugin's certificate", printing({ clientCertificateData: cert, clientKeyData: key }), { name: 'someone' }],
  ['a password', { username: 'me', password: 'word' }, { authorization: `Basic ${btoa('me:word')}` }],
  ['the token of an auth provider that kubectl has dropped', gcp, { authorization: 'Bearer from-gcp' }],
  [
    'a token in preference to a plugin',
    { token: 'own', ...printing({ token: 'other' }) },
    { authorization: 'Bearer own' },
  ],
])('presents %s', async (_what, user, arrival) => {
  expect(await arrivalOf(user)).toEqual(arrival);
});

it.each([printing({ token: 'a' }), gcp])('runs no plugin for a kubeconfig in Secrets Manager (%#)', async (user) => {
  await expect(arrivalOf(user, { secret: 'lab' })).rejects.toThrow('runs only with davit serve');
});
