import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, realpathSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apiAt } from './api.ts';
import { startProcess } from './command.ts';

const release = '977d2b5';

/** The folder of the released commit, built from this repository's history with today's dependencies. */
export function builtRelease(): string {
  const modules = realpathSync('node_modules');
  const dependencies = createHash('sha256').update(modules).update(readFileSync('package-lock.json')).digest('hex');
  const folder = join(tmpdir(), `davit-${release}-${dependencies.slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  const building = mkdtempSync(`${folder}-`);
  execFileSync('tar', ['-x', '-C', building], {
    input: execFileSync('git', ['archive', release], { maxBuffer: 2 ** 28 }),
  });
  symlinkSync(modules, join(building, 'node_modules'));
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts'], { cwd: building });
  // Another test file may have built it meanwhile.
  if (!existsSync(folder)) renameSync(building, folder);
  return folder;
}

/** The released `davit serve`, in a process of its own. */
export async function serveRelease(dataDir: string, connections) {
  const config = join(dataDir, 'config.json');
  writeFileSync(config, JSON.stringify({ connections }));
  const program = join(builtRelease(), 'dist/cli/davit.js');
  const server = startProcess([
    process.execPath,
    program,
    'serve',
    '--port',
    '0',
    '--data',
    dataDir,
    '--config',
    config,
  ]);
  await server.says('is serving');
  const stack = JSON.parse(readFileSync(join(dataDir, 'server.json'), 'utf8'));
  return { ...apiAt(stack), stack, stop: server.stop };
}
