// Runs the manual's `console` blocks. When the output changes, `vitest -u` writes it into the pages.
import { resolve } from 'node:path';
import { program, startProcess } from './command.ts';
import { sharedCluster, temporaryFolder } from './davit.ts';
import { promptsIn, readPage } from './manual.ts';

/** The pages that take too long for `npm test`. */
export const slowPages = ['docs/guides/going-back.md', 'docs/guides/incident.md'];

/** This page needs two clusters, so slow/platform runs it. */
export const platformPage = 'docs/guides/platform.md';

/** This page needs Rancher's kinds and an ordinary user, so slow/machine-configs runs it. */
export const machineConfigsPage = 'docs/guides/machine-configs.md';

const functions = 'davit() { "$NODE" "$DAVIT" "$@"; }; npx() { "$@"; }; kubectl() { "$KUBECTL" "$@"; }';

/** Operations' IDs and times differ from run to run, so a page keeps those that it has. */
const withoutIdsAndTimes = (text: string) => text.replace(/\b[0-9A-Z]{26}\b|\d{4}-\d\d-\d\dT[\d:.]+Z/g, '*');

/** For a test file's top level: a shell in which `davit` reaches this server, and `kubectl` the shared cluster. */
export function shellOn({ url, token }, folder?: string) {
  const { kubeconfig, bin } = sharedCluster();
  const env = {
    DAVIT_URL: url,
    DAVIT_TOKEN: token,
    KUBECONFIG: kubeconfig,
    KUBECACHEDIR: temporaryFolder(),
    NODE: process.execPath,
    DAVIT: program,
    KUBECTL: bin.kubectl,
  };

  function run(script: string, more = {}, cwd = folder) {
    const { child, ended } = startProcess(['sh', '-c', `${functions}; ${script}`], { ...env, ...more }, cwd);
    child.stdin.end();
    return ended;
  }

  /** What stays on a terminal, where the lines of progress are wiped. */
  async function shownBy(command: string): Promise<string> {
    const { code, stdout, stderr } = await run(command);
    const trouble = stderr.match(/^(?:Warning:|Error \()[\s\S]*/m)?.[0] ?? '';
    if ((code !== 0) !== /^Error \(/m.test(trouble)) throw new Error(`${command} exited with ${code}:\n${stderr}`);
    return stdout + trouble;
  }

  /** `before` can do what the page leaves to someone else, ahead of a command. */
  async function showsWhatHappens(page: string, { expect }, before = (_command: string): unknown => undefined) {
    let { text, bodiesIn } = readPage(page);
    for (const body of bodiesIn('console')) {
      let transcript = '';
      for (const command of promptsIn(body)) {
        await before(command);
        transcript += `$ ${command}\n${await shownBy(command)}`;
      }
      if (withoutIdsAndTimes(transcript) !== withoutIdsAndTimes(body)) text = text.replace(body, () => transcript);
    }
    await expect(text).toMatchFileSnapshot(resolve(page));
  }

  return { run, shownBy, showsWhatHappens };
}
