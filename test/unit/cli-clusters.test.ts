import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { clusterNames } from '../../cli/flag-values.ts';
import { settingsFrom } from '../../cli/serve/settings.ts';
import { folderWith } from '../support/chart-files.ts';

const data = mkdtempSync(join(tmpdir(), 'davit-clusters-'));
afterAll(() => rmSync(data, { recursive: true }));

it('makes a connection for each cluster, with its kubeconfig in the data folder', async () => {
  const connectionTo = (name: string) => ({
    provider: 'kubernetes',
    kubeconfig: { file: join(data, 'clusters', name, 'kubeconfig') },
    showForeignValues: true,
  });
  const { connections } = await settingsFrom({ sandbox: true, clusters: ['staging', 'prod'], data }, {});
  expect(connections).toEqual({ staging: connectionTo('staging'), prod: connectionTo('prod') });
});

it('adds up the names of a repeated --clusters', () => {
  expect(clusterNames('b, c', clusterNames('a'))).toEqual(['a', 'b', 'c']);
});

it.each([
  ['', 'Use names such as'],
  ['a,', 'Use names such as'],
  ['..', 'Use names such as'],
  ['a/b', 'Use names such as'],
  ['prod,Prod', 'Give each name once'],
  ['a,b,c,d,e,f,g,h,i,j,k', 'Give 10 names at most'],
])('refuses --clusters "%s"', (value, message) => {
  expect(() => clusterNames(value)).toThrow(message);
});

it('refuses --clusters without --sandbox', async () => {
  await expect(settingsFrom({ clusters: ['a'] }, {})).rejects.toThrow('--clusters needs --sandbox.');
});

it('refuses a cluster with the name of a configured connection', async () => {
  const text = 'connections: { prod: { provider: kubernetes, kubeconfig: { env: PROD } } }';
  const config = join(folderWith(data, { 'a.yaml': text }), 'a.yaml');
  await expect(settingsFrom({ sandbox: true, clusters: ['prod'], config }, { PROD: 'set' })).rejects.toThrow(
    'has a connection called "prod", which is the one that --clusters makes',
  );
});
