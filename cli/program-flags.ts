// The flags that several commands share.
import { type Command, Option } from 'commander';
import { duration, filled, onlyOnce, repeated } from './flag-values.ts';
import { withChartFlags } from './program-chart.ts';

export const forceHelp = 'change a resource that belongs to a CloudFormation stack';

export const detachOption = () => new Option('--detach', 'start the operation and return at once');

export const planOption = () =>
  new Option('--plan <operation>', 'do exactly what this plan showed, or nothing; does not ask').argParser(onlyOnce);

export function withWriteFlags(command: Command): Command {
  return command
    .option('-m, --message <text>', 'what to say of the change, in the history and with the revision', filled)
    .option('--timeout <duration>', 'give up after this long, such as 90s or 5m', duration)
    .option('--allow-data-loss', 'allow deleting objects that hold data')
    .option('--no-hooks', "run none of a chart's hooks")
    .addOption(
      new Option('--drain <mode>', "whether a pool's Nodes are drained before they go").choices([
        'auto',
        'required',
        'off',
      ]),
    )
    .option('--drain-connection <name>', "the kubernetes connection that reaches a pool's cluster")
    .option('--force', forceHelp)
    .option('--ignore-suspension', 'write even though the resource is suspended')
    .addOption(detachOption())
    .option('-y, --yes', 'do not ask before deleting or replacing');
}

export function withOptionFlags(command: Command): Command {
  return command
    .option('--no-wait', 'succeed once written, without waiting for readiness')
    .option('--adopt', 'take over objects that exist already')
    .option('--replace <id>', 'replace this object even if it could be updated; may be repeated', repeated)
    .option('--prune-first', 'delete what is no longer declared before creating anything')
    .option('--retarget', 'if the connection now reaches a different cluster or server, move the resource there')
    .option('--only <connection|key>', "limit a group to this connection or member's key; may be repeated", repeated)
    .option('--options <file>', 'a YAML or JSON file of options', onlyOnce);
}

export function withApplyFlags(command: Command): Command {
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
    .option('-n, --namespace <name>', "the namespace for objects that do not set one, and a release's", filled)
    .option('-c, --connection <name>', 'the connection to use, if more than one fits the type', filled)
    .option('--rollback', 'on failure, restore the last good revision');
  return withWriteFlags(withOptionFlags(withChartFlags(command)));
}

/** Commander finds conflicts only among the flags of one command, and --json is the program's. */
export function withFormatFlag(command: Command): Command {
  const format = new Option('--format <format>', 'print text, or markdown for a comment on a pull request');
  return command.addOption(format.choices(['text', 'markdown'])).hook('preAction', () => {
    const { format, json } = command.optsWithGlobals();
    if (format && json) command.error("option '--format <format>' cannot be used with option '--json'");
  });
}
