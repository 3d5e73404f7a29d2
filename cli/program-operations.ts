import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { duration, filled, onlyOnce, repeated } from './flag-values.ts';
import type { PlanFlags } from './flags.ts';
import { addImportCommand } from './program-import.ts';

const forceHelp = 'change a resource that belongs to a CloudFormation stack';

function withWriteFlags(command: Command): Command {
  return command
    .option('--timeout <duration>', 'give up after this long, such as 90s or 5m', duration)
    .option('--allow-data-loss', 'allow deleting objects that hold data')
    .option('--force', forceHelp)
    .option('--detach', 'start the operation and return at once')
    .option('-y, --yes', 'do not ask before deleting or replacing');
}

function withApplyFlags(command: Command): Command {
  command
    .usage('<name> [options]')
    .argument('<name>', "the resource's name")
    .allowExcessArguments()
    .option(
      '-f, --filename <path>',
      'a file or folder of manifests, a file with one Davit resource, or - for standard input',
      repeated,
    )
    .option('-R, --recursive', 'read the subfolders of -f too')
    .addOption(new Option('-k, --kustomize <dir>', 'build a kustomization').argParser(onlyOnce).conflicts('filename'))
    .option('-n, --namespace <name>', 'the namespace for objects that do not set one', filled)
    .option('-c, --connection <name>', 'the connection to use, if more than one fits the type', filled)
    .option('--no-wait', 'succeed once written, without waiting for readiness')
    .option('--adopt', 'take over objects that exist already')
    .option('--replace <id>', 'replace this object even if it could be updated; may be repeated', repeated)
    .option('--prune-first', 'delete what is no longer declared before creating anything')
    .option('--retarget', 'if the connection now reaches a different cluster or server, move the resource there')
    .option('--rollback', 'on failure, restore the last good revision')
    .option('--options <file>', 'a YAML or JSON file of options', onlyOnce);
  return withWriteFlags(command);
}

/** Accepts `-f a b`, which a shell glob produces. A variadic option would swallow the name in `-f a NAME`. */
function applyFlags(command: Command): PlanFlags {
  const flags = command.optsWithGlobals<PlanFlags>();
  const [name = '', ...more] = command.args;
  if (!flags.filename) return more.length === 0 ? flags : command.error(`unexpected "${more[0]}": is -f missing?`);
  if (/\.(ya?ml|json)$/i.test(name) && existsSync(name)) {
    command.error(`"${name}" is a file: put the resource's name first, as in "davit ${command.name()} NAME -f FILE"`);
  }
  return { ...flags, filename: [...flags.filename, ...more] };
}

/** The five commands that start an operation. */
export function addOperationCommands(program: Command): void {
  const notForDeletion =
    'filename recursive kustomize namespace connection wait adopt replace pruneFirst retarget rollback options'.split(
      ' ',
    );
  withApplyFlags(program.command('plan'))
    .description('show what an apply or a delete would change')
    .addOption(new Option('--delete', "plan the resource's deletion").conflicts(notForDeletion))
    .option('--retain', 'with --delete: let go of the objects and leave them running')
    .option('--detailed-exitcode', 'exit with 2 when there are changes')
    .action(async (name, _, command) => (await import('./commands/operations.ts')).plan(name, applyFlags(command)));

  withApplyFlags(program.command('apply'))
    .description('create or update a resource; without -f or -k, apply the stored declaration again')
    .action(async (name, _, command) => (await import('./commands/operations.ts')).apply(name, applyFlags(command)));

  withWriteFlags(program.command('delete <name>'))
    .description('delete a resource and its objects')
    .option('--retain', 'let go of the objects and leave them running')
    .action(async (name, _, command) =>
      (await import('./commands/operations.ts')).remove(name, command.optsWithGlobals()),
    );

  addImportCommand(program, forceHelp);

  program
    .command('refresh <name>')
    .description('read the live objects and report drift')
    .option('--detach', 'start the operation and return at once')
    .option('--detailed-exitcode', 'exit with 2 when there is drift')
    .action(async (name, _, command) =>
      (await import('./commands/operations.ts')).refresh(name, command.optsWithGlobals()),
    );
}
