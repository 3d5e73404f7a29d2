import { limits } from '../../../shared/model/limits.ts';
import { type Disk, StorageError } from '../disk.ts';
import { type Checkpoint, type Execution, ExecutionFiles } from './execution-files.ts';
import type { Machine } from './machines.ts';
import { type Position, run } from './run.ts';

type Ending = Pick<Execution, 'status' | 'output' | 'error' | 'cause'>;

const dayMs = 24 * 3600 * 1000;
const now = () => Date.now() / 1000;

/** The executions of all state machines. They outlive the process: only their own end, or `abort`, closes one. */
export class Executions {
  readonly #machines: Map<string, Machine>;
  readonly #files: ExecutionFiles;
  readonly #disk: Disk;
  readonly #log: (line: string) => void;
  readonly #running = new Map<string, { execution: Execution; controller: AbortController }>();
  readonly #suspended = new AbortController();
  readonly #onClose: (execution: Execution) => void;
  #expiry?: NodeJS.Timeout;

  constructor(
    machines: Map<string, Machine>,
    { dataDir, disk, log }: { dataDir: string; disk: Disk; log(line: string): void },
    onClose: (execution: Execution) => void,
  ) {
    this.#machines = machines;
    this.#onClose = onClose;
    this.#files = new ExecutionFiles(dataDir, log);
    this.#disk = disk;
    this.#log = log;
  }

  resume(): void {
    for (const checkpoint of this.#files.running()) this.#run(checkpoint);
    const { signal } = this.#suspended;
    const expire = () =>
      this.#files.dropExpired(signal).catch((error) => {
        if (!signal.aborted) this.#log(`Old executions could not be removed: ${error}`);
      });
    this.#expiry = setInterval(expire, dayMs);
    void expire();
  }

  /** Leaves every running execution on disk as it is, for the next `resume`. */
  suspend(): void {
    clearInterval(this.#expiry);
    this.#suspended.abort();
    for (const { controller } of this.#running.values()) controller.abort();
  }

  find(arn: string): Execution | undefined {
    return this.#running.get(arn)?.execution ?? this.#files.closed(arn);
  }

  isExpress(stateMachineArn: string): boolean {
    return this.#machines.get(stateMachineArn)?.isExpress === true;
  }

  /** Gives undefined if there is no such state machine. */
  start(asked: Pick<Execution, 'executionArn' | 'stateMachineArn' | 'name' | 'input'>): Execution | undefined {
    const definition = this.#machines.get(asked.stateMachineArn)?.definition;
    if (!definition) return undefined;
    const execution: Execution = { ...asked, status: 'RUNNING', startDate: now() };
    const checkpoint = { execution, definition, position: { state: definition.StartAt, data: asked.input } };
    this.#run(checkpoint, this.#trySave(checkpoint));
    return execution;
  }

  abort(execution: Execution, reason: Pick<Execution, 'error' | 'cause'>): Execution {
    return execution.status === 'RUNNING' ? this.#close(execution, { status: 'ABORTED', ...reason }) : execution;
  }

  /**
   * A start is not refused for want of space, as its operation holds the lock by now. The first task waits for the
   * checkpoint instead, and if the server stops before that, the sweep starts the execution again.
   */
  #trySave(checkpoint: Checkpoint): boolean {
    try {
      this.#files.save(checkpoint);
      return true;
    } catch (error) {
      if (error instanceof StorageError) return false;
      throw error;
    }
  }

  #run({ execution, definition, position }: Checkpoint, isSaved = true): void {
    const machine = this.#machines.get(execution.stateMachineArn);
    if (!machine) {
      this.abort(execution, { cause: 'Its state machine is no longer in the stack.' });
      return;
    }
    const controller = new AbortController();
    this.#running.set(execution.executionArn, { execution, controller });
    if (this.#suspended.signal.aborted) return;

    const { signal } = controller;
    const isOverdue = () => machine.isExpress && now() - execution.startDate > limits.expressSeconds;
    let saved = isSaved ? position : undefined;
    const entered = (next: Position) =>
      this.#disk.whenWritable(signal, () => {
        if (isOverdue()) return void this.#close(execution, { status: 'TIMED_OUT' });
        if (next.state === saved?.state && next.data === saved.data) return;
        this.#files.save({ execution, definition, position: next });
        saved = next;
      });
    run(definition, position, { entered, invoke: machine.invoke }, signal)
      .then((outcome) => this.#disk.whenWritable(signal, () => this.#close(execution, outcome)))
      .catch((error) => this.#log(`Execution ${execution.name} is stuck until the next start: ${error}`));
  }

  #close(execution: Execution, ending: Ending): Execution {
    const closed = { ...execution, ...ending, stopDate: now() };
    this.#files.close(closed);
    this.#running.get(execution.executionArn)?.controller.abort();
    this.#running.delete(execution.executionArn);
    this.#onClose(closed);
    return closed;
  }
}
