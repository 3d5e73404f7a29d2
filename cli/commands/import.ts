import type { Import } from '../../shared/client/index.ts';
import type { ImportFlags } from '../flags.ts';
import { optionsFrom } from '../input/options.ts';
import { operate } from './operate.ts';

export async function importObjects(name: string, flags: ImportFlags): Promise<void> {
  const { type, connection, id: ids, force, dryRun } = flags;
  // The server checks the type and the options.
  const objects = { type, connection: connection?.[0], ids, options: await optionsFrom(flags) } as Import;
  await operate((davit, how) => davit[dryRun ? 'planImport' : 'import'](name, objects, { ...how, force }), flags);
}
