import { Argument, type Command } from 'commander';

export function addCompletionCommand(program: Command): void {
  program
    .command('completion')
    .description("print a shell's completion script")
    .addArgument(new Argument('<shell>', 'bash, zsh or fish').choices(['bash', 'zsh', 'fish']))
    .argument('[words...]', 'the typed command line, which the script passes to get what completes its last word')
    .action(async (shell, words, _, command) =>
      (await import('./commands/completion.ts')).completion(program, shell, words, command.optsWithGlobals()),
    );
}
