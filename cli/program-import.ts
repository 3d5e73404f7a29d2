import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { duration, filled, onlyOnce, repeated } from './flag-values.ts';
import type { ImportFlags } from './flags.ts';
import { detachOption, forceHelp } from './program-flags.ts';

async function run(name: string | undefined, _options: unknown, command: Command): Promise<void> {
  const flags = command.optsWithGlobals<ImportFlags>();
  const more = command.args.slice(1);
  if (flags.terraformState) {
    if (name) command.error(`unexpected "${name}": resources are named after their addresses, and --prefix`);
    if (!/^[\w.-]{0,40}$/.test(flags.prefix ?? ''))
      command.error('--prefix must be up to 40 letters, digits, ".", "_" or "-"');
    return (await import('./commands/import-terraform.ts')).importState(flags.terraformState, flags);
  }
  if (flags.prefix) command.error('--prefix needs --terraform-state');
  if (flags.helmReleases) command.error('--helm-releases needs --terraform-state');
  if (flags.machineConfigs) command.error('--machine-configs needs --terraform-state');
  if (more.length > 0 && !flags.filename) command.error(`unexpected "${more[0]}": is -f or --id missing?`);
  if (!name || !(flags.id || flags.filename || flags.kustomize)) {
    return command.error('give NAME with -f, -k or --id, or give --terraform-state');
  }
  if (flags.filename && /\.(ya?ml|json)$/i.test(name) && existsSync(name)) {
    command.error(`"${name}" is a file: put the resource's name first, as in "davit import NAME -f FILE"`);
  }
  if (flags.recursive && !flags.filename) command.error('-R needs -f');
  if (flags.connection?.[1]) command.error('-c can be given only once');
  if (flags.out && (flags.dryRun || flags.detach)) {
    command.error(`--out writes what a finished import declared, so drop ${flags.dryRun ? '--dry-run' : '--detach'}`);
  }
  // A shell glob gives `-f a b`.
  const filename = flags.filename && [...flags.filename, ...more];
  return (await import('./commands/import.ts')).importObjects(name, { ...flags, filename });
}

export function addImportCommand(program: Command): void {
  const ids = new Option(
    '--id <id...>',
    'provider IDs, such as apps/Deployment/shop/api, or names, as deployment/api; for a helm_release, NAMESPACE/RELEASE',
  );
  const kustomize = new Option('-k, --kustomize <dir>', 'build a kustomization');
  const state = new Option(
    '--terraform-state <file>',
    'import every supported resource from this state file, or - for standard input',
  );
  const notForState = 'type id filename recursive kustomize namespace detach force'.split(' ');
  program
    .command('import [name]')
    .description('take over existing objects without changing them: by file, by ID or from a Terraform state')
    .allowExcessArguments()
    .option(
      '-f, --filename <path>',
      'a file or folder of manifests, a file with one Davit resource, or - for standard input',
      repeated,
    )
    .option('-R, --recursive', 'read the subfolders of -f too')
    .addOption(kustomize.argParser(onlyOnce).conflicts('filename'))
    .option('-n, --namespace <name>', 'the namespace for objects that do not set one, or in which --id looks', filled)
    .option('--type <type>', 'the resource type (default: kubernetes_manifest); see "davit types"', filled)
    .addOption(ids.argParser(repeated).conflicts(['filename', 'kustomize']))
    .addOption(state.argParser(onlyOnce).conflicts(notForState))
    .option('--dry-run', 'check everything, and import nothing')
    .option('--out <dir>', "write each imported resource's declaration here, as NAME.yaml", onlyOnce)
    .option('--prefix <text>', "with --terraform-state: put this before each resource's name", onlyOnce)
    .option('--helm-releases', 'with --terraform-state: take over each helm_release too, and remove its Helm records')
    .option('--machine-configs', 'with --terraform-state: take over each rancher2_machine_config_v2 too, as a manifest')
    .option(
      '-c, --connection <name>',
      'the connection to use; with --terraform-state, PROVIDER[.ALIAS]=NAME sets it for one provider',
      repeated,
    )
    .option('--adopt', 'take over objects that another resource holds')
    .option('--force', forceHelp)
    .option('-m, --message <text>', 'what to say of the change, in the history and with the revision', filled)
    .option('--ignore-suspension', 'write even though the resource is suspended')
    .option('--timeout <duration>', 'give up after this long, such as 90s or 5m', duration)
    .option('--options <file>', 'a YAML or JSON file of options', onlyOnce)
    .addOption(detachOption())
    .action(run);
}
