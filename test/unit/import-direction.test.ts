import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { temporaryFolder } from '../support/davit.ts';

/** Each layer, and the layers that it may import. */
const layers = {
  'shared/model': [],
  'shared/store': ['shared/model'],
  'shared/providers': ['shared/model'],
  'shared/engine': ['shared/model', 'shared/store'],
  functions: ['shared/model', 'shared/store', 'shared/engine', 'statemachines'],
  statemachines: ['shared/model', 'shared/store', 'shared/engine', 'functions'],
  infra: ['shared/model', 'shared/store', 'shared/providers', 'shared/engine', 'functions', 'statemachines'],
  cli: ['shared/model', 'shared/providers', 'statemachines', 'infra'],
};

/** The same for the engine's folders. */
const below = ['revisions', 'step', 'ownership'];
const engine = Object.fromEntries(
  Object.entries({
    sweep: ['requests', 'finish', 'run', 'plan', ...below],
    requests: below,
    finish: ['run', 'plan', ...below],
    run: ['plan', ...below],
    plan: below,
    revisions: ['step', 'ownership'],
    step: ['ownership'],
    ownership: [],
  }).map(([folder, allowed]) => [`shared/engine/${folder}`, allowed.map((other) => `shared/engine/${other}`)]),
);

const fileFor = (from: string, to: string) => `${from}/${to.replaceAll('/', '-')}.ts`;

/** A project with our linter settings, in which every layer imports every other. Gives the files that are refused. */
function lintEveryPair(project: string, layers): Set<string> {
  for (const file of ['biome.json', '.gitignore']) copyFileSync(file, join(project, file));
  for (const from of Object.keys(layers)) {
    for (const to of Object.keys(layers).filter((layer) => layer !== from)) {
      const file = join(project, fileFor(from, to));
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `export { thing } from '${relative(from, to)}/thing.ts';\n`);
    }
  }
  const flags = ['--reporter=github', '--max-diagnostics=none'];
  const { stdout } = spawnSync(resolve('node_modules/.bin/biome'), ['lint', ...flags], { cwd: project });
  return new Set([...String(stdout).matchAll(/::error .*noRestrictedImports,file=([^,]+)/g)].map(([, file]) => file));
}

describe.each([layers, engine])('the linter', (layers) => {
  const refused = [...lintEveryPair(temporaryFolder(), layers)];

  it.each(Object.entries(layers))('lets %s import only %j', (from, allowed) => {
    const accepts = (to: string) => !refused.some((file) => file.endsWith(fileFor(from, to)));
    expect(
      Object.keys(layers)
        .filter((to) => to !== from && accepts(to))
        .sort(),
    ).toEqual(allowed.toSorted());
  });
});
