import { spawnSync } from 'node:child_process';
import { printableLines } from '../../shared/display/printable.ts';
import { DavitError, tooLarge } from '../../shared/model/errors.ts';
import { limits } from '../../shared/model/limits.ts';
import { tell } from '../terminal/output.ts';
import type { Source } from './sources.ts';

const builders = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;

/** Runs the user's own kustomize or kubectl, so that the result is the same as they get by hand. */
export function buildKustomization(folder: string, env = process.env): Source {
  const target = folder.startsWith('-') ? `./${folder}` : folder;
  for (const [program, verb] of builders) {
    const name = `${program} ${verb} ${target}`;
    const { error, status, signal, stdout, stderr } = spawnSync(program, [verb, target], {
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
      maxBuffer: limits.unpackedBytes,
    });
    const code = (error as NodeJS.ErrnoException | undefined)?.code;
    if (code === 'ENOENT') continue;
    if (code === 'ENOBUFS') throw tooLarge(`The output of "${name}"`, limits.unpackedBytes);
    const said = error?.message ?? stderr.toString().trim();
    if (status !== 0) {
      throw new DavitError('InvalidRequest', `"${name}" failed:\n${said || (signal ?? `exit code ${status}`)}`);
    }
    if (said) tell(printableLines(said));
    return { name, bytes: stdout, generated: true };
  }
  throw new DavitError(
    'InvalidRequest',
    'A kustomization needs kustomize or kubectl on PATH, and Davit found neither. Install one.',
  );
}
