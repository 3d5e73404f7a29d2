import { type Command, Option } from 'commander';
import { healthStates } from '../shared/model/health.ts';
import { filled, revisionNumber } from './flag-values.ts';
import { withFormatFlag } from './program-flags.ts';

const reading = () => import('./commands/read.ts');
const revisions = () => import('./commands/revisions.ts');

/** The commands that only read what Davit has stored. */
export function addReadingCommands(program: Command): void {
  program
    .command('get <name>')
    .description('show a resource and its objects, or a group and its members')
    .option('--revision <number>', 'show this revision and its declaration instead', revisionNumber)
    .action(async (name, { revision }, command) =>
      revision === undefined
        ? (await reading()).get(name, command.optsWithGlobals())
        : (await revisions()).getRevision(name, revision, command.optsWithGlobals()),
    );

  program
    .command('list')
    .description('list the resources')
    .addOption(new Option('--health <state>', 'only the resources with this health').choices(healthStates))
    .option('--drifted', 'only the resources in which the last check found drift')
    .option('--prefix <text>', 'only the resources whose names start with this', filled)
    .option('-c, --connection <name>', 'only the resources on this connection', filled)
    .action(async (_, command) => (await reading()).list(command.optsWithGlobals()));

  program
    .command('output <name>')
    .description("print a resource's outputs, or one of them for a script")
    .argument('[key]', "an output's name; for a manifest, an object's ID; for a group, [CONNECTION:]KEY[.NAME]", filled)
    .action(async (name, key, _, command) =>
      (await import('./commands/output.ts')).output(name, key, command.optsWithGlobals()),
    );

  program
    .command('history <name>')
    .description("list a resource's operations, and who started them")
    .option('--all', 'also list the scheduled checks that found no drift')
    .action(async (name, _, command) => (await reading()).history(name, command.optsWithGlobals()));

  program
    .command('revisions <name>')
    .description("list a resource's kept revisions")
    .action(async (name, _, command) => (await revisions()).listRevisions(name, command.optsWithGlobals()));

  withFormatFlag(program.command('diff <name>'))
    .description('show what differs between the declarations of two revisions')
    .argument('<from>', "a revision's number", revisionNumber)
    .argument('[to]', "another revision's number, by default that of the current one", revisionNumber)
    .action(async (name, from, to, _, command) => (await revisions()).diff(name, from, to, command.optsWithGlobals()));

  program
    .command('connections')
    .description("list the server's connections")
    .action(async (_, command) => (await reading()).connections(command.optsWithGlobals()));

  program
    .command('types [type]')
    .description('list the resource types, or show the fields of one')
    .action(async (type, _, command) => (await reading()).types(type, command.optsWithGlobals()));
}
