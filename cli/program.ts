import { Command, Option } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { clusterNames, filled, port, repeated, warnOfRepeats } from './flag-values.ts';
import { addCompletionCommand } from './program-completion.ts';
import { withFormatFlag } from './program-flags.ts';
import { addOperationCommands } from './program-operations.ts';
import { addReadingCommands } from './program-reading.ts';
import { print, printJson } from './terminal/output.ts';

/** Each action imports its own code, so that a command pays for no other. */
export function createProgram(json: boolean): Command {
  const program = new Command('davit')
    .description('Plan, apply and delete resources through a Davit server.')
    .version(manifest.version)
    .option('--json', 'print exactly one JSON document on standard output')
    .option('--data <dir>', "the server's data folder (default: DAVIT_DATA, then .davit)", filled)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => (json ? printJson({ text: text.trimEnd() }) : print([text.trimEnd()])),
      outputError: () => {},
    });

  program
    .command('serve')
    .description('run Davit on this machine')
    .addOption(
      new Option('--sandbox', 'start a throwaway Kubernetes control plane, and connect to it').conflicts([
        'kubeconfig',
        'context',
      ]),
    )
    .option(
      '--clusters <names>',
      'with --sandbox: start a control plane for each of these connections, such as staging,prod',
      clusterNames,
    )
    .option('--kubeconfig <file>', 'connect to the cluster in this kubeconfig', filled)
    .option('--context <name>', 'the context of --kubeconfig (default: its current one)', filled)
    .option('--proxy-from-environment', 'use HTTPS_PROXY and NO_PROXY to reach the cluster of --kubeconfig')
    .option('--config <file>', 'a YAML file of settings: connections and secrets', filled)
    .option('--port <number>', 'the port to listen on, or 0 for any free port (default: 7878 if it is free)', port)
    .option('--example <file>', 'once ready, apply this manifest as the resource "hello"', filled)
    .action(async (_, command) => (await import('./commands/serve.ts')).serve(command.optsWithGlobals()));

  program
    .command('console')
    .description('serve the web console on this machine, and open it in a browser')
    .option('--port <number>', 'the port to listen on, or 0 for any free port (default: 7879 if it is free)', port)
    .option('--no-open', 'only print the address')
    .action(async (_, command) => (await import('./commands/console.ts')).serveConsole(command.optsWithGlobals()));

  addOperationCommands(program);
  addReadingCommands(program);

  withFormatFlag(program.command('watch'))
    .description('follow an operation to its end')
    .argument('<operation>', "an operation's ID, or a resource's name to mean its latest operation")
    .option('--detailed-exitcode', 'exit with 2 when a plan or a refresh finds changes')
    .action(async (id, _, command) => (await import('./commands/watch.ts')).watch(id, command.optsWithGlobals()));

  program
    .command('cancel')
    .description('stop an operation at its next safe point')
    .argument('<operation>', "an operation's ID, or a resource's name to mean its latest operation")
    .option('--detach', 'do not wait for the operation to stop')
    .action(async (id, _, command) => (await import('./commands/watch.ts')).cancel(id, command.optsWithGlobals()));

  program
    .command('doctor')
    .description('check the server, your rights and each connection')
    .option('-c, --connection <name>', 'check only this connection; may be repeated', repeated)
    .option(
      '-n, --namespace <name>',
      'the namespace in which to try a Kubernetes connection (default: default)',
      filled,
    )
    .option('--name <name>', 'an unused resource name to check with (default: davit-doctor)', filled)
    .option('--write', 'also apply and delete an empty ConfigMap, on the first Kubernetes connection that works')
    .action(async (_, command) => (await import('./commands/doctor.ts')).doctor(command.optsWithGlobals()));

  addCompletionCommand(program);

  warnOfRepeats(program, async (warning) => (await import('./failure.ts')).reportWarnings([warning]));
  return program;
}
