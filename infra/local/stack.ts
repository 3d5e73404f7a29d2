import { join } from 'node:path';
import type { Settings } from '../../shared/model/connection.ts';
import { httpApi } from './api/http-api.ts';
import { loadRoutes } from './api/routes.ts';
import { createDataFolder, lastingSecret, privateFolder } from './data-folder.ts';
import { openDatabase } from './database.ts';
import { Disk } from './disk.ts';
import { startGateway } from './gateway/gateway.ts';
import { loadIam, operator } from './iam.ts';
import { Backlog } from './lambda/backlog.ts';
import { type FunctionsOptions, loadFunctions } from './lambda/functions.ts';
import { listenOnLoopback } from './loopback.ts';
import { loadRules } from './rules.ts';
import { dynamodb } from './services/dynamodb.ts';
import { events } from './services/events.ts';
import { kms, masterKey } from './services/kms.ts';
import { lambda } from './services/lambda.ts';
import { loadDeadLetters } from './services/sqs.ts';
import { stepFunctions } from './services/step-functions.ts';
import { Spool } from './spool.ts';
import { Executions } from './states/executions.ts';
import { loadMachines } from './states/machines.ts';
import { startReclaiming } from './table/reclaim.ts';
import { ensureTable, tableExists, tablesOf } from './tables.ts';
import { region } from './template/names.ts';
import { loadTemplate } from './template/template.ts';

export { createDataFolder } from './data-folder.ts';
export { assertNotServed } from './database.ts';

export interface LocalStack {
  url: string;
  token: string;
  /** An operator's credentials, which may do everything. */
  aws: {
    endpoint: string;
    region: string;
    accessKeyId: string;
    secretAccessKey: string;
    eventBus: string;
    serviceToken: string;
    deadLetterQueue: string;
  };
  changeSettings(settings: Settings): void;
  stop(): Promise<void>;
}

interface StackOptions extends FunctionsOptions {
  /** The folder of the synthesized cloud assembly. */
  assembly: string;
  /** The HTTP API's port; 0 picks a free one. */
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
  const key = masterKey(dataDir, { inUse: existing.includes(true) });
  gateway.serve('kms', kms(template, key));
  for (const table of tables) await ensureTable(database, table);
  gateway.serve('dynamodb', dynamodb(database, tables));
  onStop(startReclaiming(database, tables, log));
  const disk = new Disk(database.writable, log);

  const functions = loadFunctions(template, iam, gateway, options);
  onStop(functions.stop);
  const spool = <Message>(name: string) => new Spool<Message>(privateFolder(dataDir, 'queues', name), key);
  const deadLetters = loadDeadLetters(template, spool('dead-letters'), log);
  gateway.serve('sqs', deadLetters.service);
  const backlog = new Backlog(functions, spool('invocations'), deadLetters, { disk, log });
  onStop(() => backlog.suspend());
  gateway.serve('lambda', lambda(functions, backlog));
  const rules = loadRules(template, { iam, functions, backlog }, options);
  onStop(rules.stop);
  gateway.serve('events', events(rules));

  const executions = new Executions(loadMachines(template, iam, functions, log), { dataDir, disk, log }, (detail) => {
    const type = 'Step Functions Execution Status Change';
    rules.put('default', { source: 'aws.states', type, detail, resources: [detail.executionArn] });
  });
  onStop(() => executions.suspend());
  gateway.serve('states', stepFunctions(executions));

  const token = lastingSecret(join(dataDir, 'token'));
  const api = await listenOnLoopback(options.port, httpApi(router, functions, token, gateway, disk));
  onStop(api.close);

  // Executions resume in the same tick as listening starts, so that no request finds one on disk that is not yet
  // running.
  executions.resume();
  backlog.resume();
  await functions.start();
  rules.start();
  const entrances = {
    eventBus: rules.bus,
    serviceToken: template.output('ServiceToken'),
    deadLetterQueue: deadLetters.url,
  };
  const aws = { endpoint: gateway.endpoint, region, ...gateway.issue(operator), ...entrances };
  return { url: api.url, token, aws, changeSettings: functions.changeSettings };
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
