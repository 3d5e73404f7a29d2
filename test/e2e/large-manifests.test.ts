import { dump } from 'js-yaml';
import { expect, inject, test } from 'vitest';
import { commandIn } from '../support/command.ts';
import { davitOnSharedCluster, temporaryFolder } from '../support/davit.ts';
import { engineOn } from '../support/engine.ts';
import { configMap, paths, secret } from '../support/objects.ts';

const { cluster, davit } = davitOnSharedCluster();
const served = inject('davit');
const command = commandIn(temporaryFolder(), { DAVIT_URL: served.url, DAVIT_TOKEN: served.token });

const lines = 'a line of settings\n'.repeat(15_000);
const bundle = (last: string) =>
  `# A bundle\n${dump(configMap('large', { lines }))}---\n${dump(secret('db', { key: 'planted' }))}---\n${last}`;
const small = (value: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: small }\ndata: { key: ${value} }\n`;

test('a large file is applied as any other, and while it stays the same it is stored once and still checked', async () => {
  const namespace = await cluster.namespace();
  const apply = async (text: string) => (await command.json(`apply large-file -f - -n ${namespace}`, text)).summary;
  const revision = async () => (await engineOn(served, {}).store.resources.get('large-file')).value.revision;
  expect(await apply(bundle(small('one')))).toEqual({ create: 3 });
  expect((await cluster.get(paths.configMap(namespace, 'large'))).data).toEqual({ lines });
  expect(JSON.stringify(await davit.get('large-file'))).not.toMatch(/planted|cGxhbnRlZA/);
  const first = await revision();

  await cluster.patch(paths.configMap(namespace, 'small'), { data: { key: 'drifted' } });
  expect([await apply(bundle(small('one'))), await revision()]).toEqual([{ update: 1, unchanged: 2 }, first]);
  expect(await apply(bundle(small('two')))).toEqual({ update: 1, unchanged: 2 });
  expect((await cluster.get(paths.configMap(namespace, 'small'))).data).toEqual({ key: 'two' });
});

test('a problem in a large file is given its file and line', async () => {
  const text = bundle(small('"open'));
  const { error } = await command.json('plan large-problem -f - -n default', text);
  expect(error.message).toMatch(/^standard input:150\d\d:/);
});
