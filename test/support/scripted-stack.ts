import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startStack } from '../../infra/local/stack.ts';
import { editedAssembly, resourcesOf } from './assembly.ts';
import { clientsFor } from './aws.ts';

/** The built stack with `scripted-function.mjs` as every function. Each `start` uses the same data folder. */
export function scriptedStack(parent: string, edit = (_template) => {}) {
  const home = mkdtempSync(join(parent, 'stack-'));
  const dataDir = join(home, 'data');
  const journal = join(home, 'journal');
  writeFileSync(journal, '');
  const assembly = editedAssembly(home, (template) => {
    for (const { Properties, Metadata } of resourcesOf(template, 'AWS::Lambda::Function')) {
      Metadata['aws:asset:path'] = resolve('test/support');
      Properties.Handler = 'scripted-function.handler';
      Object.assign(Properties.Environment.Variables, { JOURNAL: journal, NAME: Properties.Description.split(' ')[1] });
    }
    edit(template);
  });
  const logged: string[] = [];

  return {
    dataDir,
    logged,
    /** The invocations for an operation so far, in order. Without one, those of the sweep. */
    invocations: (operation?: string) =>
      readFileSync(journal, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .filter((entry) => entry.operation === operation),

    async start({ port = 0, connections = {} } = {}) {
      const log = (line: string) => logged.push(line);
      const stack = await startStack({
        assembly,
        worker: 'dist/cli/lambda-worker.js',
        dataDir,
        port,
        connections,
        log,
      });
      async function request(path: string, { headers = {}, ...init } = {}) {
        const authorization = `Bearer ${stack.token}`;
        const response = await fetch(stack.url + path, { ...init, headers: { authorization, ...headers } });
        return { status: response.status, body: await response.json() };
      }
      return { ...stack, ...clientsFor(stack.aws), request };
    },
  };
}
