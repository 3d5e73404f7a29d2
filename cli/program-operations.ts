import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { filled, revisionNumber, suspensionTime } from './flag-values.ts';
import type { PlanFlags } from './flags.ts';
import { chartFlags } from './program-chart.ts';
import {
  detachOption,
  planOption,
  withApplyFlags,
  withFormatFlag,
  withOptionFlags,
  withWriteFlags,
} from './program-flags.ts';
import { addImportCommand } from './program-import.ts';
import { previewFlags, withPreviewFlags } from './program-preview.ts';

const operations = () => import('./commands/operations.ts');

const inputFlags = ['filename', 'recursive', 'kustomize', 'namespace', 'connection', ...chartFlags];
const notForDeletion = [
  ...inputFlags,
  'wait',
  'adopt',
  'replace',
  'pruneFirst',
  'retarget',
  'rollback',
  'only',
  'options',
];

/** Accepts `-f a b`, which a shell glob produces. A variadic option would swallow the name in `-f a NAME`. */
function applyFlags(command: Command): PlanFlags {
  const flags = command.optsWithGlobals<PlanFlags>();
  const [name = '', ...more] = command.args;
  if (flags.chart && more.length > 0) command.error('too many arguments: give each value or file a flag of its own');
  if (!flags.filename) return more.length === 0 ? flags : command.error(`unexpected "${more[0]}": is -f missing?`);
  if (/\.(ya?ml|json)$/i.test(name) && existsSync(name)) {
    command.error(`"${name}" is a file: put the resource's name first, as in "davit ${command.name()} NAME -f FILE"`);
  }
  return { ...flags, filename: [...flags.filename, ...more] };
}

const deleteAdoptedOption = (help: string) => new Option('--delete-adopted', help).conflicts('retain');

/** The commands that start an operation. */
export function addOperationCommands(program: Command): void {
  const plan = withFormatFlag(withApplyFlags(program.command('plan')))
    .description("show what an apply, a rollback, a delete or a stack's deployment would change")
    .addOption(
      new Option('--to <revision>', 'plan a rollback to this revision')
        .argParser(revisionNumber)
        .conflicts([...inputFlags, 'delete']),
    )
    .addOption(new Option('--delete', "plan the resource's deletion").conflicts(notForDeletion))
    .option('--retain', 'with --delete: let go of the objects and leave them running')
    .addOption(deleteAdoptedOption('with --delete: also delete the objects that were adopted from outside Davit'))
    .option('--detailed-exitcode', 'exit with 2 when there are changes');
  withPreviewFlags(plan).action(async (name, _, command) => {
    const preview = previewFlags(command);
    if (preview) await (await import('./commands/preview.ts')).previewStacks(preview);
    else await (await operations()).plan(name, applyFlags(command));
  });

  withApplyFlags(program.command('apply'))
    .description('create or update a resource; without -f, -k, --chart or --plan, apply the stored declaration again')
    .addOption(planOption())
    .action(async (name, _, command) => (await operations()).apply(name, applyFlags(command)));

  withWriteFlags(program.command('delete <name>'))
    .description('delete a resource and its objects')
    .option('--retain', 'let go of the objects and leave them running')
    .addOption(deleteAdoptedOption('also delete the objects that were adopted from outside Davit'))
    .addOption(planOption())
    .action(async (name, _, command) => (await operations()).remove(name, command.optsWithGlobals()));

  withWriteFlags(withOptionFlags(program.command('rollback <name>')))
    .description('restore the properties of an earlier revision, as a new revision')
    .option(
      '--to <revision>',
      'the revision to restore (default: the last good one before the current)',
      revisionNumber,
    )
    .action(async (name, _, command) => (await operations()).rollback(name, command.optsWithGlobals()));

  addImportCommand(program);

  program
    .command('refresh <name>')
    .description('read the live objects, and report drift and health')
    .addOption(detachOption())
    .option('--detailed-exitcode', 'exit with 2 when there is drift')
    .action(async (name, _, command) => (await operations()).refresh(name, command.optsWithGlobals()));

  program
    .command('suspend <name>')
    .description('stop every write to a resource, drift corrections included')
    .option('--reason <text>', 'what to tell whoever tries to write', filled)
    .option('--for <duration>', 'resume after this long, such as 30m or 2h (default: never)', suspensionTime)
    .addOption(detachOption())
    .action(async (name, _, command) => (await operations()).suspend(name, command.optsWithGlobals()));

  program
    .command('resume <name>')
    .description("end a resource's suspension")
    .addOption(detachOption())
    .action(async (name, _, command) => (await operations()).resume(name, command.optsWithGlobals()));
}
