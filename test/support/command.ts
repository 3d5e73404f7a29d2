import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';

export const program = resolve('dist/cli/davit.js');

/** Without whatever would lead the command to another server, or colour its output. */
const inherited = Object.entries(process.env).filter(([name]) => !/^(DAVIT_(URL|TOKEN|DATA)|FORCE_COLOR)$/.test(name));

export function startProcess([file, ...args]: string[], env = {}, cwd?: string) {
  const child = spawn(file, args, { cwd, env: { ...Object.fromEntries(inherited), ...env } });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
      child.emit('said');
    });
  }
  child.stdin.on('error', () => {});
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  return {
    child,
    ended,
    /** Waits for the text, on either stream. Gives the standard output so far. */
    async says(text: string): Promise<string> {
      while (!(output.stdout + output.stderr).includes(text)) {
        const over = await Promise.race([once(child, 'said').then(() => false), ended]);
        if (over) throw new Error(`It ended without saying "${text}":\n${output.stdout}${output.stderr}`);
      }
      return output.stdout;
    },
    stop(signal = 'SIGINT') {
      child.kill(signal);
      return ended;
    },
  };
}

/** The built command, as a user in `cwd` runs it. */
export function commandIn(cwd: string, env = {}) {
  const start = (line: string) => startProcess([process.execPath, program, ...line.split(' ')], env, cwd);

  function run(line: string, input: string | Buffer = '') {
    const { child, ended } = start(line);
    child.stdin.end(input);
    return ended;
  }

  /** Standard output, parsed whole, so that anything beside one document fails the test. */
  async function json(line: string, input?: string | Buffer) {
    const { code, stdout } = await run(`${line} --json`, input);
    return { code, ...JSON.parse(stdout) };
  }

  return { start, run, json };
}
