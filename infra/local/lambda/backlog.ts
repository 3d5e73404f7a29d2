import { storageUnavailable } from '../../../shared/model/errors.ts';
import type { Disk } from '../disk.ts';
import type { DeadLetters } from '../services/sqs.ts';
import type { Spool } from '../spool.ts';
import type { Functions } from './functions.ts';

interface Deferred {
  functionArn: string;
  payload: string;
  failures: number;
}

const retryPausesMs = [60_000, 120_000];
const fullDiskPauseMs = 1000;

/** Asynchronous invocations. As on AWS, each is kept until it has run, is tried three times, and may run twice. */
export class Backlog {
  readonly #functions: Functions;
  readonly #spool: Spool<Deferred>;
  readonly #deadLetters: DeadLetters;
  readonly #disk: Disk;
  readonly #log: (line: string) => void;
  readonly #timers = new Set<NodeJS.Timeout>();
  readonly #suspended = new AbortController();
  #running = false;

  constructor(
    functions: Functions,
    spool: Spool<Deferred>,
    deadLetters: DeadLetters,
    { disk, log }: { disk: Disk; log(line: string): void },
  ) {
    this.#functions = functions;
    this.#spool = spool;
    this.#deadLetters = deadLetters;
    this.#disk = disk;
    this.#log = log;
  }

  add(functionArn: string, payload: string): void {
    const id = this.#spool.put({ functionArn, payload, failures: 0 });
    if (this.#running) this.#after(0, id);
  }

  resume(): void {
    this.#running = true;
    for (const id of this.#spool.ids()) this.#after(0, id);
  }

  suspend(): void {
    this.#running = false;
    this.#suspended.abort();
    for (const timer of this.#timers) clearTimeout(timer);
  }

  #after(milliseconds: number, id: string): void {
    const timer = setTimeout(() => {
      this.#timers.delete(timer);
      this.#run(id).catch((error) => this.#log(`The queued invocation ${id} cannot be run: ${error}`));
    }, milliseconds);
    this.#timers.add(timer);
  }

  async #run(id: string): Promise<void> {
    const { signal } = this.#suspended;
    await this.#disk.whenWritable(signal);
    if (signal.aborted) return;
    const deferred = this.#spool.get(id);
    try {
      await this.#functions.invoke(deferred.functionArn, deferred.payload);
    } catch (error) {
      return this.#disk.whenWritable(signal, () => this.#failed(id, deferred, error as Error));
    }
    this.#spool.remove(id);
  }

  #failed(id: string, { functionArn, payload, failures }: Deferred, { name, message }: Error): void {
    const pause = retryPausesMs[failures];
    // An attempt that failed on a full disk does not count, because the invocation did not cause that.
    if (name === storageUnavailable) this.#after(fullDiskPauseMs, id);
    else if (pause) this.#after(pause, this.#spool.put({ functionArn, payload, failures: failures + 1 }, id));
    else {
      if (this.#functions.deadLetterTarget(functionArn) === this.#deadLetters.arn) {
        const ErrorMessage = { DataType: 'String', StringValue: message };
        this.#deadLetters.add({ Body: payload, MessageAttributes: { ErrorMessage } });
      }
      this.#spool.remove(id);
    }
  }
}
