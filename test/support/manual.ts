import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const filesIn = (folder: string) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file));

export const pages = ['README.md', 'CONTRIBUTING.md', ...filesIn('docs').filter((file) => file.endsWith('.md'))];

export const manifestExample = 'examples/hello.yaml';
export const budgetExample = 'examples/budget.yaml';
export const chartExample = 'examples/chart';
export const platformExample = 'examples/platform';
export const cdkExample = { app: 'examples/cdk/app.ts', settings: 'examples/cdk/cdk.json' };
export const resourceExamples = readdirSync('examples')
  .map((file) => join('examples', file))
  .filter((file) => file.endsWith('.yaml') && file !== manifestExample && file !== budgetExample);

const fence = /^( *)```(\w*)\n([\s\S]*?)^\1```$/gm;

export function readPage(page: string) {
  const text = readFileSync(page, 'utf8');
  const blocks = [...text.matchAll(fence)].map(([, indent, language, body]) => ({
    language,
    body: body.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
  const bodiesIn = (...languages: string[]) =>
    blocks.filter(({ language }) => languages.includes(language)).map(({ body }) => body);
  return { text, prose: text.replace(fence, ''), bodiesIn };
}

/** The commands of a `console` block, each of which is one line. */
export const promptsIn = (body: string) => [...body.matchAll(/^\$ (.*)$/gm)].map(([, command]) => command);
