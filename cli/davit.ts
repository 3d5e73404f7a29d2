#!/usr/bin/env node
import { CommanderError } from 'commander';
import { createProgram } from './program.ts';
import { checkVersionFlag } from './program-chart.ts';
import { ignoreClosedPipes } from './terminal/output.ts';

const args = process.argv.slice(2);
// --json is looked for before parsing, because a usage error must be printed as JSON too.
const json = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).includes('--json');

ignoreClosedPipes();
// Commands set the exit code and return: process.exit() would cut off output that a pipe has not taken yet.
try {
  checkVersionFlag(args);
  await createProgram(json).parseAsync(args, { from: 'user' });
} catch (error) {
  if (!(error instanceof CommanderError && error.exitCode === 0)) {
    const { reportFailure } = await import('./failure.ts');
    reportFailure(error, json);
  }
}
