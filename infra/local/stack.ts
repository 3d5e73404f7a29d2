import { join } from 'node:path';
import { httpApi } from './api/http-api.ts';
import { loadRoutes } from './api/routes.ts';
import { createDataFolder, lastingSecret } from './data-folder.ts';
import { openDatabase } from './database.ts';
import { startGateway } from './gateway/gateway.ts';
import { loadIam, operator } from './iam.ts';
import { type FunctionsOptions, loadFunctions } from './lambda/functions.ts';
import { listenOnLoopback } from './loopback.ts';
import { loadSchedule } from './schedule.ts';
import { dynamodb } from './services/dynamodb.ts';
import { kms } from './services/kms.ts';
import { stepFunctions } from './services/step-functions.ts';
import { Executions } from './states/executions.ts';
import { loadMachines } from './states/machines.ts';
import { ensureTable, tableExists, tablesOf } from './tables.ts';
import { region } from './template/names.ts';
import { loadTemplate } from './template/template.ts';

export { createDataFolder } from './data-folder.ts';
export { assertNotServed } from './database.ts';

export interface LocalStack {
  url: string;
  token: string;
  /** An operator's credentials, which may do everything. */
  aws: { endpoint: string; region: string; accessKeyId: string; secretAccessKey: string };
  stop(): Promise<void>;
}

export interface StackOptions extends FunctionsOptions {
  /** The folder of the synthesized cloud assembly. */
  assembly: string;
  /** Of the HTTP API; 0 picks a free one. */
  port: number;
}

type Undo = () => unknown;

async function assemble(options: StackOptions, onStop: (undo: Undo) => void): Promise<Omit<LocalStack, 'stop'>> {
  const { dataDir, log } = options;
  const template = loadTemplate(options.assembly);
  const iam = loadIam(template);
  const router = loadRoutes(template, iam);
  const tables = tablesOf(template);

  createDataFolder(dataDir);
  const database = await openDatabase(dataDir);
  onStop(database.close);
  const gateway = await startGateway(log);
  onStop(gateway.close);

  // The key is made before the table, so that a table without a key always means a lost key.
  const existing = await Promise.all(tables.map((table) => tableExists(database, table)));
  gateway.serve('kms', kms(template, dataDir, { inUse: existing.includes(true) }));
  for (const table of tables) await ensureTable(database, table);
  gateway.serve('dynamodb', dynamodb(database, tables));

  const functions = loadFunctions(template, iam, gateway, options);
  onStop(functions.stop);
  const executions = new Executions(loadMachines(template, iam, functions, log), dataDir, log);
  onStop(() => executions.suspend());
  gateway.serve('states', stepFunctions(executions));
  const schedule = loadSchedule(template, iam, functions, log);
  onStop(schedule.stop);

  const token = lastingSecret(join(dataDir, 'token'));
  const api = await listenOnLoopback(options.port, httpApi(router, functions, token));
  onStop(api.close);

  // In the same turn as listening, so that no request meets an execution that is on disk and not yet running.
  executions.resume();
  await functions.start();
  schedule.start();
  return { url: api.url, token, aws: { endpoint: gateway.endpoint, region, ...gateway.issue(operator) } };
}

/** Runs the synthesized stack on this machine. */
export async function startStack(options: StackOptions): Promise<LocalStack> {
  const undos: Undo[] = [];
  const undoAll = async () => {
    for (const undo of undos) await undo();
  };
  let stopped: Promise<void> | undefined;
  try {
    const stack = await assemble(options, (undo) => undos.unshift(undo));
    return { ...stack, stop: () => (stopped ??= undoAll()) };
  } catch (error) {
    await undoAll();
    throw error;
  }
}
