import { expect, inject, it } from 'vitest';
import { DavitClient } from '../../shared/client/index.ts';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, secret } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();
const client = new DavitClient({ url: inject('davit').url, token: inject('davit').token });

it("shows one object's manifest, with its namespace and without its secrets", async () => {
  const namespace = await cluster.namespace();
  await succeeds(
    davit.apply('declared', manifest([configMap('a'), secret('b', { password: 'hunter22' })], { namespace })),
  );
  expect(await client.get('declared', { brief: true })).toEqual({
    ...(await client.get('declared')),
    properties: null,
  });
  const id = `_/ConfigMap/${namespace}/a`;
  expect(await client.declared('declared', id)).toEqual({ id, content: configMap('a', undefined, { namespace }) });
  const { content } = await client.declared('declared', `_/Secret/${namespace}/b`);
  expect(content.stringData).toEqual({ password: '(sensitive)' });
  for (const other of [`_/ConfigMap/${namespace}/b`, 'declared']) {
    await expect(client.declared('declared', other)).rejects.toMatchObject({ code: 'NotFound' });
  }
});

it('shows the properties of a type with one object, also under a generated name', async () => {
  const properties = {
    metadata: { generateName: 'declared-' },
    rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }],
  };
  const { changes } = await succeeds(davit.apply('declared-role', { type: 'kubernetes_cluster_role', properties }));
  expect((await client.declared('declared-role', changes[0].id)).content).toEqual(properties);
});
