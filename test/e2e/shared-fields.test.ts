import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { deployment, paths, widget, widgetDefinition } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

async function fresh() {
  const namespace = await cluster.namespace();
  return {
    namespace,
    apply: (objects, options = {}) =>
      succeeds(davit.apply(namespace, manifest(objects, { namespace, wait: false, ...options }))),
    drift: async () => (await succeeds(davit.refresh(namespace))).changes.flatMap(({ fields }) => fields),
    replicas: async () => (await cluster.get(paths.deployment(namespace, 'web'))).spec.replicas,
  };
}

describe.concurrent('a caBundle that an injector fills', () => {
  const real = cluster.config.clusters[0].cluster['certificate-authority-data'];
  const clientConfig = (caBundle) => ({ url: 'https://127.0.0.1:1/never-called', caBundle });

  /** With no rules, it intercepts nothing. */
  const webhook = (name: string, caBundle, timeoutSeconds = 5) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name },
    webhooks: [
      {
        name: 'check.injected.test',
        clientConfig: clientConfig(caBundle),
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        timeoutSeconds,
      },
    ],
  });

  test.for([
    ['Cg==', 'cainjector'],
    ['', 'kubectl-patch'],
  ])('stays in a webhook that declares "%s", when %s sets it', async ([placeholder, manager]) => {
    const { namespace, apply, drift } = await fresh();
    await apply([webhook(namespace, placeholder)]);
    const path = `${await cluster.collectionOf(webhook(namespace, ''), '')}/${namespace}`;
    const patch = [{ op: 'add', path: '/webhooks/0/clientConfig/caBundle', value: real }];
    await cluster.send('PATCH', `${path}?fieldManager=${manager}`, patch, 'application/json-patch+json');

    expect(await drift()).toEqual([]);
    await apply([webhook(namespace, placeholder, 6)]);
    expect((await cluster.get(path)).webhooks).toMatchObject([{ clientConfig: { caBundle: real }, timeoutSeconds: 6 }]);
    await succeeds(davit.delete(namespace));
  });

  test("stays in a CRD's conversion", async () => {
    const { namespace, apply, drift } = await fresh();
    const conversion = (caBundle: string) => ({
      strategy: 'Webhook',
      webhook: { clientConfig: clientConfig(caBundle), conversionReviewVersions: ['v1'] },
    });
    const definition = widgetDefinition('injected.test');
    definition.spec.conversion = conversion('Cg==');
    await apply([definition]);
    await cluster.patch(paths.definition('injected.test'), { spec: { conversion: conversion(real) } });

    expect(await drift()).toEqual([]);
    await apply([{ ...definition, metadata: { ...definition.metadata, labels: { changed: 'yes' } } }]);
    expect((await cluster.get(paths.definition('injected.test'))).spec.conversion).toEqual(conversion(real));
    await succeeds(davit.delete(namespace));
  });
});

describe.concurrent('a replica count that an autoscaler keeps', () => {
  const web = (replicas?: number, image = 'example.invalid/app:1') =>
    deployment('web', { image }, { replicas, paused: true });
  const autoscaler = ({ apiVersion, kind, metadata }) => ({
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { name: 'scaler' },
    spec: { scaleTargetRef: { apiVersion, kind, name: metadata.name }, maxReplicas: 9 },
  });

  test('stays when the manifest drops it and gains the autoscaler', async () => {
    const { apply, drift, replicas } = await fresh();
    await apply([web(5)]);
    expect((await apply([web(), autoscaler(web())])).summary).toEqual({ create: 1, unchanged: 1 });
    await apply([web(undefined, 'example.invalid/app:2'), autoscaler(web())]);
    expect([await replicas(), await drift()]).toEqual([5, []]);
  });

  test("stays where a custom resource's CRD has it, with an autoscaler that is only in the cluster", async () => {
    const { namespace, apply } = await fresh();
    const definition = widgetDefinition('scaled.test');
    const scale = { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' };
    definition.spec.versions[0].subresources = { scale };
    const sized = widget('scaled.test/v1', 'a', { size: 5, other: 5 });
    await apply([definition, sized]);
    await cluster.post(await cluster.collectionOf(autoscaler(sized), namespace), autoscaler(sized));
    await apply([definition, widget('scaled.test/v1', 'a')]);
    expect((await cluster.find(sized, namespace)).spec).toEqual({ size: 5 });
  });

  test('is overwritten by a declared one, with a warning that gives the ignore rule', async () => {
    const { namespace, apply, replicas } = await fresh();
    const scale = () =>
      cluster.patch(`${paths.deployment(namespace, 'web')}/scale?fieldManager=scaler`, { spec: { replicas: 4 } });
    await apply([web(1)]);
    await scale();
    const { warnings } = await apply([web(1)]);
    expect(warnings).toEqual([
      expect.stringContaining('ignore: [{ kind: Deployment, name: web, path: /spec/replicas }]'),
    ]);
    expect(await replicas()).toBe(1);

    await scale();
    const ignoring = await apply([web(1)], { ignore: [{ kind: 'Deployment', name: 'web', path: '/spec/replicas' }] });
    expect([ignoring.warnings, await replicas()]).toEqual([[], 4]);
  });
});
