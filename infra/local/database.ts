import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { DavitError } from '../../shared/model/errors.ts';
import { privateFolder } from './data-folder.ts';
import { AwsError } from './gateway/service.ts';

interface Store {
  db: { open(): Promise<void>; close(): Promise<void> };
  tableDb: { del(name: string, done: (error: Error | null) => void): void };
}

interface Validations {
  checkTypes(input: unknown, types: unknown): object;
  checkValidations(input: object, types: unknown, custom: unknown, store: Store): void;
}

type Action = (store: Store, input: object, done: (error: Error | null, output?: object) => void) => void;

// dynalite's parts rather than its server, which turns every storage error, a held lock too, into an uncaught exception.
const load = createRequire(import.meta.url);
const storage: { create(options: object): Store; itemSize(item: object): number } = load('dynalite/db');
const validations: Validations = load('dynalite/validations');

// dynalite counts characters toward the 400 KB limit, and DynamoDB counts bytes. Only here is an update's result seen.
const sizeInCharacters = storage.itemSize;
storage.itemSize = (item) => {
  const json = JSON.stringify(item);
  return sizeInCharacters(item) + Buffer.byteLength(json) - json.length;
};

export interface Database {
  /** `check` sees the input once it is known to be well formed, and may refuse it by throwing. */
  call(operation: string, input: unknown, check?: (input: object) => void): Promise<object>;
  /** Forgets a table's description, and leaves its items. */
  forget(table: string): Promise<void>;
  close(): Promise<void>;
}

function rethrow(error: Error & { statusCode?: number; body?: { __type: string; message?: string } }): never {
  if (!error.body) throw error;
  throw new AwsError(error.body.__type.replace(/^.*#/, ''), error.body.message ?? '', error.statusCode);
}

async function openStore(dataDir: string): Promise<Store> {
  const store = storage.create({ path: privateFolder(dataDir, 'table'), createTableMs: 0 });
  try {
    await store.db.open();
    return store;
  } catch (error) {
    const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    if (code !== 'LEVEL_LOCKED') throw new DavitError('InternalFailure', `The table in ${dataDir}: ${message}`);
    throw new DavitError(
      'ResourceConflict',
      `Another davit serve is using ${dataDir}. Stop it, or choose another folder with --data.`,
    );
  }
}

/** Opens the tables on disk. LevelDB's lock then stands for the whole data folder, and ends with the process. */
export async function openDatabase(dataDir: string): Promise<Database> {
  const store = await openStore(dataDir);
  const underWay = new Set<Promise<object>>();
  const modules = new Map<string, { rules: { types: unknown; custom: unknown }; action: Action }>();
  let closing = false;

  const run: Database['call'] = async (operation, input, check) => {
    if (closing) throw new AwsError('ServiceUnavailable', 'The table is closing.', 503);
    const file = operation.charAt(0).toLowerCase() + operation.slice(1);
    const { rules, action } = modules.get(file) ?? {
      rules: load(`dynalite/validations/${file}`),
      action: load(`dynalite/actions/${file}`) as Action,
    };
    modules.set(file, { rules, action });
    const typed = validations.checkTypes(input, rules.types);
    validations.checkValidations(typed, rules.types, rules.custom, store);
    check?.(typed);
    return (await promisify(action)(store, typed)) ?? {};
  };

  return {
    call(operation, input, check) {
      const result = run(operation, input, check).catch(rethrow);
      underWay.add(result);
      return result.finally(() => underWay.delete(result));
    },
    forget: promisify(store.tableDb.del),
    async close() {
      closing = true;
      await Promise.allSettled(underWay);
      await store.db.close();
    },
  };
}

/** Fails as `startStack` would if another server has the folder. */
export async function assertNotServed(dataDir: string): Promise<void> {
  if (existsSync(join(dataDir, 'table'))) await (await openDatabase(dataDir)).close();
}
