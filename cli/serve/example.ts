import { delimiter, dirname, relative } from 'node:path';
import { DavitClient } from '../../shared/client/index.ts';
import { commandLine } from '../../shared/display/command-line.ts';
import type { Operation } from '../../shared/model/operation.ts';
import { dataFlag, orFailed } from '../commands/operate.ts';
import type { ApplyInput } from '../input/declaration.ts';
import { openProgress } from '../terminal/progress.ts';
import type { Services } from './services.ts';

export const exampleName = 'hello';

export async function applyExample({ stack }: Services, input: ApplyInput, signal: AbortSignal): Promise<Operation> {
  const davit = new DavitClient({ url: stack.url, token: stack.token });
  const progress = openProgress();
  const how = { keepOptions: input.keepOptions, onProgress: progress.show, signal };
  return orFailed(davit.apply(exampleName, input.declaration, how)).finally(progress.close);
}

/** How to run this command in another terminal: `davit` if installed globally, else `npx davit`. */
function ownCommand(): string[] {
  const folder = dirname(process.argv[1] ?? '');
  const isGlobal = !folder.includes('node_modules') && process.env.PATH?.split(delimiter).includes(folder);
  return isGlobal ? ['davit'] : ['npx', 'davit'];
}

export function thingsToTry(example: string, data: string | undefined, { sandbox }: Services): string[] {
  const davit = (...words: string[]) => commandLine([...ownCommand(), ...words, ...dataFlag({ data })]);
  const steps = [
    ['See what was made:', davit('get', exampleName)],
    ['Edit the example, then see what would change:', davit('plan', exampleName, '-f', example)],
    ['Make the change:', davit('apply', exampleName, '-f', example)],
  ];
  // The example is on the first cluster.
  const [cluster] = sandbox?.byName.values() ?? [];
  if (cluster?.bin.kubectl) {
    const nearby = relative('.', cluster.kubeconfig);
    const kubectl = [cluster.bin.kubectl, '--kubeconfig', nearby.startsWith('..') ? cluster.kubeconfig : nearby];
    steps.push(['Look at the cluster itself:', commandLine([...kubectl, 'get', 'all', '-n', exampleName])]);
  }
  steps.push(['Remove it all:', davit('delete', exampleName)]);
  return [
    'Try next, in another terminal and from this folder:',
    ...steps.flatMap(([what, how]) => [`  # ${what}`, `  ${how}`]),
  ];
}
