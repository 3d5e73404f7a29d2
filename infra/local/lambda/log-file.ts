import { appendFileSync, renameSync, statSync } from 'node:fs';

const maxBytes = 5 * 1024 * 1024;

/** A function's output. When the file is full it becomes `<path>.1`, in place of the one before. */
export class LogFile {
  readonly path: string;
  #bytes: number;

  constructor(path: string) {
    this.path = path;
    this.#bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  }

  write(output: string | Buffer): void {
    const bytes = Buffer.from(output).subarray(0, maxBytes);
    try {
      if (this.#bytes + bytes.length > maxBytes) {
        this.#bytes = 0;
        renameSync(this.path, `${this.path}.1`);
      }
      appendFileSync(this.path, bytes, { mode: 0o600 });
      this.#bytes += bytes.length;
    } catch {
      // As on AWS, output that cannot be stored does not stop the function.
    }
  }
}
