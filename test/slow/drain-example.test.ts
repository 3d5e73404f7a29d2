// The commands of docs/draining.md, as written, against `davit serve --sandbox`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { clusterAt } from '../support/cluster.ts';
import { commandIn } from '../support/command.ts';
import { sharedCluster, temporaryFolder } from '../support/davit.ts';
import { readPage } from '../support/manual.ts';
import { shellOn } from '../support/transcripts.ts';

const home = temporaryFolder();
const server = commandIn(home).start('serve --sandbox --port 0 --data data');
afterAll(() => server.stop('SIGTERM'));
await server.says('is serving');
const { run } = shellOn(JSON.parse(readFileSync(join(home, 'data/server.json'), 'utf8')));
const cluster = clusterAt({ kubeconfig: join(home, 'data/kubeconfig'), bin: sharedCluster().bin });

const nodesOfPods = async () =>
  (await cluster.get('/api/v1/namespaces/default/pods')).items.map(({ spec }) => spec.nodeName);

it("the sandbox's pools have Nodes with pods on them, which a replacement moves", async () => {
  const [replacing, deleting, connecting] = readPage('docs/draining.md').bodiesIn('sh');
  const { code, stdout, stderr } = await run(`set -e; ${replacing}`);
  expect([code, stdout, stderr]).toEqual([
    0,
    expect.stringContaining('A drain moves 4 pods off 2 Nodes.'),
    expect.not.stringContaining('Warning'),
  ]);
  const names = JSON.parse((await run('davit get workers --json')).stdout).outputs.nodes.map(({ name }) => name);
  await expect.poll(nodesOfPods).toEqual(Array(4).fill(expect.toBeOneOf(names)));

  expect(await run(connecting.replace('apply', 'plan'))).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('4 pods'),
  });
  expect(await run(deleting)).toMatchObject({ code: 0, stdout: expect.stringContaining('1 deleted') });
});
