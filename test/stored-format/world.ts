import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { openDatabase } from '../../infra/local/database.ts';
import { startSimulatedRancher } from '../../infra/local/simulated/rancher/rancher.ts';
import { ensureTable, tablesOf } from '../../infra/local/tables.ts';
import { loadTemplate } from '../../infra/local/template/template.ts';
import { connectionTo } from '../support/davit.ts';
import { secretKey, simulatedScaleway } from '../support/scaleway.ts';
import { davitInSimulatedTime } from '../support/simulated-time.ts';

export const fixtureFile = (format: number) => `test/fixtures/stored-format-${format}.json`;

/** For a file's top level: a stack on this data folder, with a connection of each kind. `restore` may fill them first. */
export async function worldAround(cluster, dataDir: string, restore = async (_scalewayUrl) => ({})) {
  const scaleway = await simulatedScaleway({ clusterSeconds: 0, scalingSeconds: 0, deletingSeconds: 0 });
  const rancher = await startSimulatedRancher({ token: secretKey, seconds: 0 });
  afterAll(rancher.close);
  const saved = await restore(scaleway.url);
  Object.assign(scaleway.state, saved.scaleway);
  Object.assign(rancher.state, saved.rancher);

  const credential = { file: join(dataDir, 'credential') };
  writeFileSync(credential.file, secretKey);
  const connections = {
    kubernetes: connectionTo(cluster),
    rancher: { provider: 'rancher', url: rancher.url, token: credential },
    scaleway: { provider: 'scaleway', url: scaleway.url, secretKey: credential, region: 'fr-par' },
  };
  const davit = await davitInSimulatedTime(connections, { dataDir, driftCheckMinutes: 7 * 24 * 60 });
  return { davit, rancher, scaleway, saved };
}

/** Calls DynamoDB's operations on the table of a data folder that no stack is using. */
export async function withTable(dataDir: string, use) {
  const [table] = tablesOf(loadTemplate('dist/stack'));
  const database = await openDatabase(dataDir);
  try {
    await ensureTable(database, table);
    return await use((operation: string, input = {}) => database.call(operation, { TableName: table.ref, ...input }));
  } finally {
    await database.close();
  }
}

/** All that the API tells of each resource, by name. */
export async function answersOf(davit) {
  const read = async (path: string) => (await davit.request('GET', `/v1/${path}`)).body;
  const answers = {};
  for (const { name } of (await read('resources')).items) {
    const resource = await read(`resources/${name}`);
    const { items } = await read(`resources/${name}/operations`);
    const stateOf = ({ id }) => read(`objects?${new URLSearchParams({ connection: resource.connection, id })}`);
    answers[name] = {
      resource,
      operations: await Promise.all(items.map(({ id }) => read(`operations/${id}`))),
      objects: await Promise.all(resource.objects.map(stateOf)),
    };
  }
  return answers;
}
