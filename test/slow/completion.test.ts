import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { createProgram } from '../../cli/program.ts';
import { program, startProcess } from '../support/command.ts';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const cluster = sharedCluster();
const home = temporaryFolder();
writeFileSync(join(home, 'davit'), `#!/bin/sh\nexec '${process.execPath}' '${program}' "$@"\n`, { mode: 0o755 });
const davit = await startDavit({ connections: { prod: connectionTo(cluster) } });
afterAll(davit.stop);
const namespace = await cluster.namespace();
await succeeds(davit.apply('shop', manifest([configMap('a')], { namespace })));

/** What bash offers for the last word, as the words that the command would then get. */
async function offered(words: string[], url = davit.stack.url): Promise<string[]> {
  const script = `eval "$(davit completion bash)"
    COMP_WORDS=(davit "$@") COMP_CWORD=$#
    _davit
    for reply in "\${COMPREPLY[@]}"; do eval "printf '%s\\n' $reply"; done`;
  const env = { PATH: home + delimiter + process.env.PATH, DAVIT_URL: url, DAVIT_TOKEN: davit.stack.token };
  const { code, stdout, stderr } = await startProcess(['bash', '-uc', script, 'bash', ...words], env, home).ended;
  expect([code, stderr]).toEqual([0, '']);
  return stdout.split('\n').slice(0, -1);
}

async function serverThat(answers): Promise<string> {
  const server = createServer(answers);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

describe('completion in bash', () => {
  test('offers every command, and every flag of a command', async () => {
    const { commands } = createProgram(false);
    expect(await offered([''])).toEqual([...commands.map((command) => command.name()), 'help']);
    const flags = commands.find((command) => command.name() === 'apply').options.map(({ long }) => long);
    expect(await offered(['apply', '--'])).toEqual([...flags, '--help', '--version', '--json', '--data']);
  });

  test.for([
    ['help imp', ['import']],
    ['completion ', ['bash', 'zsh', 'fish']],
    ['--json get ', ['shop']],
    ['watch sh', ['shop']],
    ['get x', []],
    ['apply -n get ', ['shop']],
    ['apply shop -c ', ['prod']],
    ['apply shop --connection = p', ['prod']],
    ['apply shop --connection =', ['prod']],
    ['apply shop -f ', []],
    ['import x --type sca', ['scaleway_k8s_pool']],
    ['types ran', ['rancher2_node_template']],
  ])('completes "%s" with %j', async ([line, words]) => {
    expect(await offered(line.split(' '))).toEqual(words);
  });

  test("offers the resource's objects for --replace", async () => {
    expect(await offered(['apply', 'shop', '--replace', ''])).toEqual([`_/ConfigMap/${namespace}/a`]);
  });

  test('keeps names text, and drops those with control characters', async () => {
    const names = ['$(touch ran)', '`touch ran`', "a b'; touch ran", '*'];
    const items = [...names, 'two\nlines', '\u001b[2J'].map((name) => ({ name, provider: '$(touch ran)\n' }));
    const url = await serverThat((_request, response) => response.end(JSON.stringify({ items, cursor: null })));
    expect(await offered(['apply', '$(touch ran)', '-c', ''], url)).toEqual(names);
    expect(existsSync(join(home, 'ran'))).toBe(false);
  });

  test('offers no names, and says nothing, if the server fails or never answers', async () => {
    expect(await offered(['get', ''], await serverThat((_request, response) => response.writeHead(403).end()))).toEqual(
      [],
    );
    expect(await offered(['get', ''], await serverThat(() => {}))).toEqual([]);
  });
});
