import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

const emitted = 'dist/declarations';

/**
 * Replacements for types that zod infers, so that users need no zod to compile. `npm run generate` writes the same
 * types.
 */
const withoutZod: Record<string, string> = {
  'shared/model/options': `import type { ResourceOptions } from './schema-types.ts';
export type StoredOptions = Omit<ResourceOptions, 'adopt' | 'allowDataLoss'>;
`,
};

/** Copies the declaration files that the entry imports, directly or not, from all that the compiler emitted. */
function declare(folder: string, entry: string): void {
  const reached = new Set([entry]);
  for (const module of reached) {
    const source = withoutZod[module] ?? readFileSync(join(emitted, `${module}.d.ts`), 'utf8');
    const text = source.replace(/(?<=['"])(\.[\w./-]+)\.ts(?=['"])/g, (_, path) => {
      reached.add(join(dirname(module), path));
      return `${path}.js`;
    });
    const file = join(folder, 'types', `${module}.d.ts`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
  writeFileSync(join(folder, 'index.d.ts'), `export * from './types/${entry}.js';\n`);
  writeFileSync(join(folder, 'package.json'), '{ "type": "commonjs" }\n');
}

/** Writes the types of each `davit/NAME` beside its bundle. */
export async function declareLibraries(entries: Record<string, string>): Promise<void> {
  await promisify(execFile)(process.execPath, [
    'node_modules/typescript/bin/tsc',
    ...Object.values(entries).map((entry) => `${entry}.ts`),
    ...['--ignoreConfig', '--noCheck', '--module', 'nodenext'],
    ...['--declaration', '--emitDeclarationOnly', '--rootDir', '.', '--outDir', emitted],
  ]);
  for (const [name, entry] of Object.entries(entries)) declare(join('dist', name), entry);
  rmSync(emitted, { recursive: true });
}
