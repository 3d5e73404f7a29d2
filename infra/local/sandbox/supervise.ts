import { spawn } from 'node:child_process';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { basename } from 'node:path';

interface Exit {
  succeeded: boolean;
  /** How the program ended, with the last lines of its log. */
  report: string;
}

export interface Supervised {
  exited: Promise<Exit>;
  /** Resolves once the program and whatever it started are gone. */
  kill(): Promise<void>;
}

// The kernel closes our end of stdin however we die, SIGKILL included. A subshell waits for that, then kills its own
// process group, so no process ID is ever remembered and none can be stale. It holds descriptor 3 to show that it lives.
const watchdog = `
exec 4<&0 </dev/null
(read -r _ <&4; kill -s KILL 0) &
exec "$@" 3>&- 4<&-`;

/** Runs a program that cannot outlive this process. */
export function supervise(
  program: string,
  args: string[],
  { logFile, env }: { logFile: string; env: NodeJS.ProcessEnv },
): Supervised {
  const log = openSync(logFile, 'w+', 0o600);
  const child = spawn('/bin/sh', ['-c', watchdog, 'davit-sandbox', program, ...args], {
    // The child gets its own process group, so that the watchdog's `kill 0` reaches nothing else.
    detached: true,
    stdio: ['pipe', log, log, 'pipe'],
    env,
  });
  const exited = new Promise<Exit>((resolve) => {
    let failure: string | undefined;
    child.on('error', (error) => {
      failure = `could not run (${error.message})`;
    });
    child.once('close', (code, signal) => {
      const how = failure ?? (signal ? `was ended by ${signal}` : `exited with code ${code}`);
      resolve({ succeeded: code === 0, report: `${basename(program)} ${how}. Its log ends:\n${tail(log)}` });
      closeSync(log);
    });
  });
  return {
    exited,
    async kill() {
      child.stdin?.destroy();
      child.kill('SIGKILL');
      await exited;
    },
  };
}

function tail(file: number): string {
  const buffer = Buffer.alloc(4096);
  const length = readSync(file, buffer, 0, buffer.length, Math.max(0, fstatSync(file).size - buffer.length));
  const lines = buffer.toString('utf8', 0, length).trimEnd().split('\n');
  return lines
    .slice(-12)
    .map((line) => `  ${line}`)
    .join('\n');
}
