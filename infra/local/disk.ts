import { setTimeout as sleep } from 'node:timers/promises';
import { DavitError } from '../../shared/model/errors.ts';

const retryMs = 250;
/** Matches a full disk. Node reports an error code, and LevelDB only the C library's message. */
const outOfSpace = /ENOSPC|EDQUOT|EFBIG|no space left|quota exceeded|file too large/i;

/** A write to the data folder that failed. */
export class StorageError extends DavitError {
  readonly full: boolean;

  constructor(path: string, error: unknown) {
    const { message } = ((error as Error).cause ?? error) as Error;
    const full = outOfSpace.test(message);
    super(
      'ServiceInternalError',
      full
        ? `The disk is full, so davit serve cannot write to ${path} (${message}). Free some space on it.`
        : `davit serve cannot write to ${path} (${message}). Check the disk and the folder's permissions.`,
    );
    this.full = full;
  }
}

/** Holds accepted work back while the data folder takes no writes, so that the work does not use up its retries. */
export class Disk {
  readonly #tableIsWritable: () => Promise<void>;
  readonly #log: (line: string) => void;
  readonly #waiting = new Map<object, StorageError>();

  constructor(tableIsWritable: () => Promise<void>, log: (line: string) => void) {
    this.#tableIsWritable = tableIsWritable;
    this.#log = log;
  }

  /** Why work is being held back, if any is. */
  get problem(): string | undefined {
    return this.#waiting.values().next().value?.message;
  }

  /** Waits until the table takes writes and `write` succeeds. Once `signal` is aborted, it returns without writing. */
  async whenWritable(signal: AbortSignal, write: () => unknown = () => {}): Promise<void> {
    const waiter = {};
    try {
      while (!signal.aborted) {
        try {
          await this.#tableIsWritable();
          if (!signal.aborted) write();
          return;
        } catch (error) {
          if (!(error instanceof StorageError)) throw error;
          if (this.#waiting.size === 0) this.#log(`${error.message} Accepted work waits until then.`);
          this.#waiting.set(waiter, error);
          await sleep(retryMs);
        }
      }
    } finally {
      this.#waiting.delete(waiter);
    }
  }
}
