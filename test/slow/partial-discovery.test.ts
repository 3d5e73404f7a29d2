import { copyFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { startCluster } from '../support/cluster.ts';
import { davitVia, manifest } from '../support/davit.ts';
import { configMap, paths, widget, widgetDefinition } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';

// An API that is down keeps every namespace from being deleted, so this cluster is not shared.
const cluster = await startCluster();
afterAll(cluster.stop);
const davit = davitVia('partial');
copyFileSync(cluster.kubeconfig, davit.kubeconfig);

test('while one API is down, other kinds work and its own objects are not taken for gone', async () => {
  const namespace = 'default';
  await succeeds(davit.apply('definition', manifest([widgetDefinition('down.test')])));
  await succeeds(davit.apply('widgets', manifest([widget('down.test/v1', 'w')], { namespace })));

  const service = '/apis/apiregistration.k8s.io/v1/apiservices/v1.down.test';
  const automanaged = 'kube-aggregator.kubernetes.io/automanaged';
  const away = { service: { namespace, name: 'nobody', port: 443 }, insecureSkipTLSVerify: true };
  await cluster.patch(service, { metadata: { labels: { [automanaged]: null } }, spec: away });
  await expect.poll(async () => (await cluster.send('GET', '/apis/down.test/v1')).status).toBe(503);

  await succeeds(davit.apply('others', manifest([configMap('a')], { namespace })));
  await succeeds(davit.delete('others'));
  const attempts = [davit.delete('widgets'), davit.refresh('widgets')];
  for (const attempt of attempts)
    expect(await fails(attempt, 'ServiceInternalError')).toContain('/apis/down.test/v1 is unavailable');
  expect((await davit.get('widgets')).objects).toHaveLength(1);

  await cluster.patch(service, { spec: { service: null, insecureSkipTLSVerify: null } });
  await expect
    .poll(async () => (await cluster.send('GET', paths.widget('down.test/v1', namespace, 'w'))).status)
    .toBe(200);
  expect((await succeeds(davit.apply('widgets'))).summary).toEqual({ unchanged: 1 });
});
