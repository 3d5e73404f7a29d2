import { type Command, Option } from 'commander';
import { duration, filled, onlyOnce, repeated } from './flag-values.ts';
import type { ImportFlags } from './flags.ts';

async function run(name: string | undefined, _options: unknown, command: Command): Promise<void> {
  const flags = command.optsWithGlobals<ImportFlags>();
  if (flags.terraformState) {
    if (name) command.error(`unexpected "${name}": resources are named after their addresses, and --prefix`);
    if (!/^[\w.-]{0,40}$/.test(flags.prefix ?? ''))
      command.error('--prefix must be up to 40 letters, digits, ".", "_" or "-"');
    return (await import('./commands/import-terraform.ts')).importState(flags.terraformState, flags);
  }
  if (flags.out || flags.prefix) command.error(`${flags.out ? '--out' : '--prefix'} needs --terraform-state`);
  if (!name || !flags.type || !flags.id) return command.error('give NAME with --type and --id, or --terraform-state');
  if (flags.connection?.[1]) command.error('-c can be given only once');
  return (await import('./commands/import.ts')).importObjects(name, flags);
}

export function addImportCommand(program: Command, forceHelp: string): void {
  const state = new Option(
    '--terraform-state <file>',
    'import every supported resource from this state file, or - for standard input',
  );
  program
    .command('import [name]')
    .description('take over existing objects without changing them, by ID or from a Terraform state')
    .option('--type <type>', 'the resource type; see "davit types"', filled)
    .option('--id <id...>', 'provider IDs, such as apps/Deployment/shop/api', repeated)
    .addOption(state.argParser(onlyOnce).conflicts(['type', 'id', 'detach', 'force']))
    .option('--dry-run', 'check everything, and import nothing')
    .option('--out <dir>', "with --terraform-state: write each resource's declaration here", onlyOnce)
    .option('--prefix <text>', "with --terraform-state: put this before each resource's name", onlyOnce)
    .option(
      '-c, --connection <name>',
      'the connection to use; with --terraform-state, PROVIDER[.ALIAS]=NAME sets it for one provider',
      repeated,
    )
    .option('--adopt', 'take over objects that another resource holds')
    .option('--force', forceHelp)
    .option('--timeout <duration>', 'give up after this long, such as 90s or 5m', duration)
    .option('--options <file>', 'a YAML or JSON file of options', onlyOnce)
    .option('--detach', 'start the operation and return at once')
    .action(run);
}
