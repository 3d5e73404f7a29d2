import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { AwsError } from './gateway/service.ts';
import { reuseParsedConditions } from './table/conditions.ts';
import type { Store } from './table/level.ts';
import { Storage } from './table/storage.ts';
import { transact, writesOf } from './table/transaction.ts';

interface Validations {
  checkTypes(input: unknown, types: unknown): object;
  checkValidations(input: object, types: unknown, custom: unknown, store: Store): void;
}

type Action = (store: Store, input: object) => Promise<object | undefined>;

// dynalite's modules are used without its server, which turns every storage error, even a held lock, into an uncaught
// exception.
const load = createRequire(import.meta.url);
const validations: Validations = load('dynalite/validations');
reuseParsedConditions();

const writing = /^(Put|Update|Delete|Create)/;

/** Sees each write of a transaction by itself, as the operation that it would be alone. */
type Check = (operation: string, input: object) => void;

export interface Database {
  /** `check` sees the input once it is known to be well formed, and may refuse it by throwing. */
  call(operation: string, input: unknown, check?: Check): Promise<object>;
  /** Forgets a table's description, and leaves its items. */
  forget(table: string): Promise<void>;
  /** Throws a StorageError unless a write can be kept. */
  writable(): Promise<void>;
  /** Gives the space of deleted items back to the disk, if there is enough of it to be worth the work. */
  compact(): Promise<void>;
  close(): Promise<void>;
}

function rethrow(error: Error & { statusCode?: number; body?: { __type: string; message?: string } }): never {
  if (!error.body) throw error;
  throw new AwsError(error.body.__type.replace(/^.*#/, ''), error.body.message ?? '', error.statusCode);
}

const modules = new Map<string, { rules: { types: unknown; custom: unknown }; action: Action }>();

function moduleOf(operation: string) {
  const file = operation.charAt(0).toLowerCase() + operation.slice(1);
  const found = modules.get(file) ?? {
    rules: load(`dynalite/validations/${file}`),
    action: promisify(load(`dynalite/actions/${file}`)),
  };
  modules.set(file, found);
  return found;
}

/** Validates a call, and gives its action. */
function checked(store: Store, operation: string, input: unknown, check?: Check) {
  const { rules, action } = moduleOf(operation);
  const typed = validations.checkTypes(input, rules.types);
  validations.checkValidations(typed, rules.types, rules.custom, store);
  check?.(operation, typed);
  return (given: Store) => action(given, typed);
}

/** Opens the tables on disk, and locks the data folder. */
export async function openDatabase(dataDir: string): Promise<Database> {
  const storage = await Storage.open(dataDir);

  const run: Database['call'] = async (operation, input, check) => {
    if (operation === 'TransactWriteItems') {
      return storage.write(async (store, writer) => {
        const actions = writesOf(input).map((write) => checked(store, write.operation, write.input, check));
        return transact(actions, (onStaged) => writer.staging(onStaged));
      });
    }
    const access = writing.test(operation) ? 'write' : 'read';
    return storage[access](async (store) => (await checked(store, operation, input, check)(store)) ?? {});
  };

  return {
    call: (operation, input, check) => run(operation, input, check).catch(rethrow),
    forget: (table) => storage.write((store) => promisify(store.tableDb.del)(table)),
    writable: () => storage.write(async () => {}),
    compact: () => storage.compact(),
    close: () => storage.close(),
  };
}

/** Fails as `startStack` would if another server has the folder. */
export async function assertNotServed(dataDir: string): Promise<void> {
  if (existsSync(join(dataDir, 'table'))) await (await openDatabase(dataDir)).close();
}
