import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { issueIdentity } from '../../infra/local/sandbox/certificates.ts';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, paths } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

/** From now on, each write of a ConfigMap in the namespace takes this long. */
async function slowDown(namespace: string, seconds: number, onTestFinished) {
  const { ca, ...identity } = await issueIdentity('webhook');
  let asked = false;
  const server = createServer(identity, async (incoming, outgoing) => {
    const { apiVersion, kind, request } = await json(incoming);
    asked = true;
    if (request.name === 'slow') await sleep(seconds * 1000);
    outgoing.setHeader('content-type', 'application/json');
    outgoing.end(JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed: true } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const path = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
  const webhook = {
    name: 'slow.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 30,
    clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: btoa(ca) },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE', 'UPDATE'] }],
  };
  await cluster.post(path, { metadata: { name: namespace }, webhooks: [webhook] });
  onTestFinished(async () => {
    await cluster.delete(`${path}/${namespace}`);
    server.close().closeAllConnections();
  });
  const probe = () => cluster.post(`${paths.configMap(namespace)}?dryRun=All`, configMap('probe'));
  await vi.waitUntil(() => probe().then(() => asked), { timeout: 30_000 });
}

describe.concurrent('a slow admission webhook', { timeout: 400_000 }, () => {
  test('that takes 22 of its 30 seconds lets a create succeed', async ({ onTestFinished }) => {
    const namespace = await cluster.namespace();
    await slowDown(namespace, 22, onTestFinished);
    await succeeds(davit.apply('slow-webhook.created', manifest([configMap('slow')], { namespace })));
    expect(await cluster.get(paths.configMap(namespace, 'slow'))).toBeDefined();
  });

  test('lets an update succeed whose requests together outlast a step', async ({ onTestFinished }) => {
    const namespace = await cluster.namespace();
    const before = configMap('slow', { kept: 'old', dropped: 'old' });
    await cluster.kubectl(['apply', '-n', namespace, '-f', '-'], JSON.stringify(before));
    await slowDown(namespace, 28, onTestFinished);
    const options = { namespace, adopt: true, timeouts: { create: '6m', update: '6m' } };
    await succeeds(davit.apply('slow-webhook.updated', manifest([configMap('slow', { kept: 'new' })], options)));
    expect((await cluster.get(paths.configMap(namespace, 'slow'))).data).toEqual({ kept: 'new' });
  });
});
