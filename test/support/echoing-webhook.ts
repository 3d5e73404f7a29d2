import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { afterAll, vi } from 'vitest';
import { issueIdentity } from '../../infra/local/sandbox/certificates.ts';

/** A value as careless servers quote it. */
export const echoesOf = (value: string) =>
  [value, value.slice(3, 20), JSON.stringify(value), encodeURIComponent(value), btoa(`x${value}`)].join(' ');

/**
 * For a test file's top level: an admission webhook for one namespace's Secrets, machine configs and ConfigMaps named
 * `marked`, which quotes their old and new values.
 * `webhook.verdict` says how it answers a request: with nothing, 'warn', 'deny' or 'fail'.
 */
export async function echoingWebhook(cluster, namespace: string) {
  const webhook = { verdict: (_request) => undefined, asked: false };
  const { ca, ...identity } = await issueIdentity('webhook');
  const server = createServer(identity, async (incoming, outgoing) => {
    const { apiVersion, kind, request } = await json(incoming);
    webhook.asked = true;
    const values = [request.oldObject, request.object].flatMap(
      (object) => object?.secretKey ?? Object.values(object?.data ?? {}),
    );
    const decoded = request.kind.kind === 'Secret' ? atob : String;
    const message = `echo ${values.map((value) => `${value} ${echoesOf(decoded(value))}`).join(' ')}`;
    const verdict =
      request.kind.kind === 'ConfigMap' && request.name !== 'marked' ? undefined : webhook.verdict(request);
    if (verdict === 'fail') return outgoing.writeHead(500, { 'content-type': 'text/plain' }).end(message);
    const said = { deny: { allowed: false, status: { message } }, warn: { warnings: [message] } }[verdict];
    outgoing.setHeader('content-type', 'application/json');
    outgoing.end(JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed: true, ...said } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const path = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
  await cluster.post(path, {
    metadata: { name: namespace },
    webhooks: [
      {
        name: 'echo.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: btoa(ca) },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        rules: [
          { apiGroups: [''], apiVersions: ['v1'], resources: ['secrets', 'configmaps'], operations: ['*'] },
          { apiGroups: ['rke-machine-config.cattle.io'], apiVersions: ['v1'], resources: ['*'], operations: ['*'] },
        ],
      },
    ],
  });
  afterAll(async () => {
    await cluster.delete(`${path}/${namespace}`);
    server.close().closeAllConnections();
  });
  const probe = () => cluster.post(`/api/v1/namespaces/${namespace}/secrets?dryRun=All`, { metadata: { name: 'a' } });
  await vi.waitUntil(() => probe().then(() => webhook.asked), { timeout: 30_000 });
  return webhook;
}
