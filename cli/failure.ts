import { CommanderError } from 'commander';
import { DavitError, type Failure } from '../shared/model/errors.ts';
import { renderFailure, renderWarnings } from './render/outcome.ts';
import { paletteFor, printJson, tell } from './terminal/output.ts';
import { withNextStep } from './usage-hints.ts';

function failureOf(error: unknown): Failure {
  if (error instanceof DavitError) return error.failure;
  if (error instanceof CommanderError) {
    const cause = error.code === 'commander.help' ? 'a command is missing' : error.message.replace(/^error: /, '');
    return { code: 'InvalidRequest', message: withNextStep(cause) };
  }
  return { code: 'InternalFailure', message: error instanceof Error ? error.message : String(error) };
}

export function reportWarnings(warnings: string[]): void {
  tell(renderWarnings(warnings, paletteFor(process.stderr)));
}

export function reportFailure(error: unknown, json: boolean): void {
  const failure = failureOf(error);
  process.exitCode ||= 1;
  if (!json || !printJson({ error: failure })) tell(renderFailure(failure, paletteFor(process.stderr)));
}
