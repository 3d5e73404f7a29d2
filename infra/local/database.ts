import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { AwsError } from './gateway/service.ts';
import { openStorage, type Storage } from './storage.ts';

interface Validations {
  checkTypes(input: unknown, types: unknown): object;
  checkValidations(input: object, types: unknown, custom: unknown, store: Storage): void;
}

type Action = (store: Storage, input: object) => Promise<object | undefined>;

// dynalite's parts rather than its server, which turns every storage error, a held lock too, into an uncaught exception.
const load = createRequire(import.meta.url);
const validations: Validations = load('dynalite/validations');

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

/** Opens the tables on disk, and locks the data folder. */
export async function openDatabase(dataDir: string): Promise<Database> {
  const store = await openStorage(dataDir);
  const underWay = new Set<Promise<object>>();
  const modules = new Map<string, { rules: { types: unknown; custom: unknown }; action: Action }>();
  let closing = false;

  const run: Database['call'] = async (operation, input, check) => {
    if (closing) throw new AwsError('ServiceUnavailable', 'The table is closing.', 503);
    const file = operation.charAt(0).toLowerCase() + operation.slice(1);
    const { rules, action } = modules.get(file) ?? {
      rules: load(`dynalite/validations/${file}`),
      action: promisify(load(`dynalite/actions/${file}`)),
    };
    modules.set(file, { rules, action });
    const typed = validations.checkTypes(input, rules.types);
    validations.checkValidations(typed, rules.types, rules.custom, store);
    check?.(typed);
    return (await action(store, typed)) ?? {};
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
