import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { opendir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { limits } from '../../../shared/model/limits.ts';
import { privateFolder, writeAtomically } from '../data-folder.ts';
import type { Definition } from './definition.ts';
import type { Position } from './run.ts';

/** An execution as DescribeExecution gives it. Dates are in epoch seconds. */
export interface Execution {
  executionArn: string;
  stateMachineArn: string;
  name: string;
  input: string;
  status: 'RUNNING' | 'SUCCEEDED' | 'FAILED' | 'ABORTED' | 'TIMED_OUT';
  startDate: number;
  stopDate?: number;
  output?: string;
  error?: string;
  cause?: string;
}

export interface Checkpoint {
  execution: Execution;
  definition: Definition;
  position: Position;
}

/** An execution is kept as long as its operation, because nothing else refers to it. */
const keptMs = limits.operationDays * 24 * 3600 * 1000;

// The file name is a hash, because some file systems do not tell letter cases apart.
const fileName = (arn: string) => `${createHash('sha256').update(arn).digest('hex')}.json`;

/** One file for each execution. Closed ones have a folder of their own, which starting up never waits for. */
export class ExecutionFiles {
  readonly #running: string;
  readonly #closed: string;
  readonly #log: (line: string) => void;

  constructor(dataDir: string, log: (line: string) => void) {
    this.#running = privateFolder(dataDir, 'executions', 'running');
    this.#closed = privateFolder(dataDir, 'executions', 'closed');
    this.#log = log;
  }

  save(checkpoint: Checkpoint): void {
    writeAtomically(join(this.#running, fileName(checkpoint.execution.executionArn)), JSON.stringify(checkpoint));
  }

  close(execution: Execution): void {
    const name = fileName(execution.executionArn);
    writeAtomically(join(this.#closed, name), JSON.stringify(execution));
    rmSync(join(this.#running, name), { force: true });
  }

  closed(arn: string): Execution | undefined {
    return this.#read(join(this.#closed, fileName(arn)));
  }

  running(): Checkpoint[] {
    return readdirSync(this.#running).flatMap((name) => {
      const file = join(this.#running, name);
      // A killed server can leave a temporary file, or an execution that is in both folders.
      if (name.endsWith('.json') && !existsSync(join(this.#closed, name))) return this.#read<Checkpoint>(file) ?? [];
      rmSync(file);
      return [];
    });
  }

  async dropExpired(signal: AbortSignal): Promise<void> {
    for await (const { name } of await opendir(this.#closed)) {
      if (signal.aborted) return;
      const file = join(this.#closed, name);
      if (Date.now() - (await stat(file)).mtimeMs > keptMs) await rm(file);
    }
  }

  #read<T>(file: string): T | undefined {
    if (!existsSync(file)) return undefined;
    const text = readFileSync(file, 'utf8');
    try {
      return JSON.parse(text);
    } catch {
      // The sweep starts or settles an operation whose execution does not exist.
      this.#log(`${file} is damaged, so its execution is forgotten.`);
      rmSync(file);
      return undefined;
    }
  }
}
