import { CommanderError } from 'commander';
import { DavitError, type Failure } from '../shared/model/errors.ts';
import { renderFailure } from './render/outcome.ts';
import { paletteFor } from './terminal/palette.ts';
import { printJson, tell } from './terminal/streams.ts';

function failureOf(error: unknown): Failure {
  if (error instanceof DavitError) return error.failure;
  if (error instanceof CommanderError) {
    const cause = error.code === 'commander.help' ? 'a command is missing' : error.message.replace(/^error: /, '');
    return { code: 'InvalidRequest', message: `${cause}\nRun "davit --help" or "davit COMMAND --help" for usage.` };
  }
  return { code: 'InternalFailure', message: error instanceof Error ? error.message : String(error) };
}

export function reportFailure(error: unknown, json: boolean): void {
  const failure = failureOf(error);
  process.exitCode ||= 1;
  if (!json || !printJson({ error: failure })) tell(renderFailure(failure, paletteFor(process.stderr)));
}
