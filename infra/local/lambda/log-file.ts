import { appendFileSync, renameSync, statSync, truncateSync } from 'node:fs';
import { StorageError } from '../disk.ts';

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** A function's output, or the events. When the file is full it becomes `<path>.1`, in place of the one before. */
export class LogFile {
  readonly path: string;
  readonly #maxBytes: number;

  constructor(path: string, maxBytes = 5 * 1024 * 1024) {
    this.path = path;
    this.#maxBytes = maxBytes;
  }

  /** Adds all of the output, or throws a StorageError and adds none: half a line would spoil the next line too. */
  append(output: string | Buffer): void {
    const bytes = Buffer.from(output).subarray(0, this.#maxBytes);
    let size = sizeOf(this.path);
    try {
      if (size + bytes.length > this.#maxBytes) {
        renameSync(this.path, `${this.path}.1`);
        size = 0;
      }
      appendFileSync(this.path, bytes, { mode: 0o600 });
    } catch (error) {
      if (sizeOf(this.path) > size) truncateSync(this.path, size);
      throw new StorageError(this.path, error);
    }
  }

  write(output: string | Buffer): void {
    try {
      this.append(output);
    } catch {
      // As on AWS, output that cannot be stored does not stop the function.
    }
  }
}
