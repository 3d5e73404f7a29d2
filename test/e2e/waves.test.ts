import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { issueIdentity } from '../../infra/local/sandbox/certificates.ts';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, namespaceObject, paths, widget, widgetDefinition } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();
const inWave = (wave: string, object) => ({
  ...object,
  metadata: { ...object.metadata, annotations: { 'davit/wave': wave } },
});

describe.concurrent('davit/wave', () => {
  test('a wave waits until the one before is ready, even with wait: false, and is deleted before it', async ({
    expect,
  }) => {
    const namespace = await cluster.namespace();
    const [early, late] = ['early', 'late'].map((name) => paths.configMap(namespace, name));
    const waitFor = [{ kind: 'ConfigMap', name: 'early', for: 'jsonpath={.data.ready}=yes' }];
    const objects = [configMap('late'), inWave('-1', configMap('early'))];
    const begun = await davit.begin('waves', manifest(objects, { namespace, wait: false, waitFor }));
    await davit.follow(begun, ({ waitingOn }) => waitingOn.length > 0);
    expect(await cluster.get(late)).toBeUndefined();
    await cluster.patch(early, { data: { ready: 'yes' } });
    await succeeds(davit.follow(begun));

    await cluster.patch(late, { metadata: { finalizers: ['example.com/hold'] } });
    const deleting = davit.delete('waves');
    await expect.poll(async () => (await cluster.get(late)).metadata.deletionTimestamp).toBeDefined();
    expect(await cluster.get(early)).toBeDefined();
    await cluster.patch(late, { metadata: { finalizers: null } });
    await succeeds(deleting);
    expect(await cluster.get(early)).toBeUndefined();
  });

  test('a Namespace goes in the first wave that needs it, unless it names a later one', async () => {
    const namespace = namespaceObject('waves-early');
    const map = inWave('-5', configMap('map', {}, { namespace: 'waves-early' }));
    const refusal = await fails(
      davit.apply('waves-namespace', manifest([inWave('0', namespace), map])),
      'InvalidRequest',
    );
    expect(refusal).toContain('is in wave -5, but needs _/Namespace/_/waves-early');
    expect((await succeeds(davit.apply('waves-namespace', manifest([namespace, map])))).summary).toEqual({ create: 2 });
  });

  test.each(['first', '1.5', ''])('%j is refused as a wave', async (wave) => {
    const declared = manifest([inWave(wave, configMap('map'))], { namespace: 'default' });
    expect(await fails(davit.plan('waves-refused', declared), 'InvalidRequest')).toContain('must be a whole number');
  });

  test('a custom resource written before its mutating webhook is warned of; in a later wave, it is mutated', async ({
    onTestFinished,
  }) => {
    const { ca, ...identity } = await issueIdentity('webhook');
    const patch = btoa(JSON.stringify([{ op: 'add', path: '/spec/size', value: 'default' }]));
    const server = createServer(identity, async (incoming, outgoing) => {
      const { apiVersion, kind, request } = await json(incoming);
      const response = { uid: request.uid, allowed: true, patchType: 'JSONPatch', patch };
      outgoing.setHeader('content-type', 'application/json').end(JSON.stringify({ apiVersion, kind, response }));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());

    const [group, namespace] = ['waves.example.com', await cluster.namespace()];
    const webhook = {
      name: group,
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: btoa(ca) },
      rules: [{ apiGroups: [group], apiVersions: ['v1'], resources: ['widgets'], operations: ['CREATE'] }],
    };
    const operator = [
      widgetDefinition(group),
      {
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind: 'MutatingWebhookConfiguration',
        metadata: { name: group },
        webhooks: [webhook],
      },
    ];
    const one = widget(`${group}/v1`, 'one');

    const plan = await succeeds(davit.plan('waves-webhook', manifest([...operator, one], { namespace })));
    expect(plan.warnings).toEqual([expect.stringMatching(/Widget\/.*\/one.*davit\/wave: "1"/)]);
    const applied = await succeeds(
      davit.apply('waves-webhook', manifest([...operator, inWave('1', one)], { namespace })),
    );
    expect(applied.warnings.join()).not.toContain('davit/wave');
    expect((await cluster.get(paths.widget(`${group}/v1`, namespace, 'one'))).spec).toEqual({ size: 'default' });
    await succeeds(davit.delete('waves-webhook'));
  });
});
