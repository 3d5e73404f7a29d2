import type { Argument, Command, Option } from 'commander';

export interface Word {
  text: string;
  description?: string;
}

/** What can stand at the cursor: these words, a path, or one of the names that the server knows. */
type Expected = Word[] | 'files' | 'folders' | 'resources' | 'connections' | 'types' | 'objects';

export interface Cursor {
  expected: Expected;
  /** What is typed so far of the word, after any `--flag=`. */
  start: string;
  /** The first argument, which names the resource. */
  resource?: string;
  /** The value of --data. */
  data?: string;
}

const byArgument: Record<string, Expected> = { name: 'resources', operation: 'resources', type: 'types' };
const byFlag: Record<string, Expected> = { connection: 'connections', type: 'types', replace: 'objects' };
const byPlaceholder: Record<string, Expected> = { path: 'files', file: 'files', dir: 'folders' };

const choicesOf = ({ argChoices }: Argument | Option) => argChoices?.map((text) => ({ text }));

function expectedAfter(option: Option): Expected {
  const placeholder = /<(\w+)/.exec(option.flags)?.[1] ?? '';
  return choicesOf(option) ?? byFlag[option.name()] ?? byPlaceholder[placeholder] ?? [];
}

/** Reads the words after `davit`, the last of which is at the cursor. Commander's parser needs a finished line. */
export function cursorIn(program: Command, words: string[]): Cursor {
  const help = program.createHelp();
  let command = program;
  let pending: Option | undefined;
  let data: string | undefined;
  const operands: string[] = [];
  const options = () => [...help.visibleOptions(command), ...(command === program ? [] : program.options)];

  const split = words.flatMap((word) => /^(--[^=]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  const start = split.pop() ?? '';
  for (const word of split) {
    const subcommand = operands.length === 0 && command.commands.find((each) => each.name() === word);
    if (pending) {
      if (pending.name() === 'data') data = word;
      pending = undefined;
    } else if (word.startsWith('-')) {
      pending = options().find(({ short, long, required }) => required && [short, long].includes(word));
    } else if (subcommand) command = subcommand;
    else operands.push(word);
  }

  function expected(): Expected {
    if (pending) return expectedAfter(pending);
    const flags = options().flatMap(({ long, description }) => (long ? { text: long, description } : []));
    if (start.startsWith('-')) return flags;
    if (command.commands.length > 0 && ['', 'help'].includes(operands.join())) {
      return help.visibleCommands(command).map((each) => ({ text: each.name(), description: each.description() }));
    }
    const argument = command.registeredArguments[operands.length];
    return argument ? (choicesOf(argument) ?? byArgument[argument.name()] ?? []) : flags;
  }
  return { expected: expected(), start, resource: operands[0], data };
}
