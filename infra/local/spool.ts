import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { monotonicFactory } from 'ulid';
import { writeAtomically } from './data-folder.ts';
import { seal, unseal } from './services/kms.ts';

const nextId = monotonicFactory();
const idPattern = /^[0-9A-Z]{26}$/;

/** Messages that outlive the process. They may hold secrets, so each is encrypted, as AWS's queues have them. */
export class Spool<Message> {
  readonly #folder: string;
  readonly #key: Buffer;

  constructor(folder: string, key: Buffer) {
    this.#folder = folder;
    this.#key = key;
  }

  put(message: Message, id = nextId()): string {
    const sealed = seal(this.#key, Buffer.from(JSON.stringify(message)), { id });
    writeAtomically(join(this.#folder, id), sealed.toString('base64'));
    return id;
  }

  /** Oldest first. */
  ids(): string[] {
    return readdirSync(this.#folder)
      .filter((name) => idPattern.test(name))
      .sort();
  }

  get(id: string): Message {
    const sealed = Buffer.from(readFileSync(join(this.#folder, id), 'utf8'), 'base64');
    return JSON.parse(unseal(this.#key, sealed, { id }).toString());
  }

  remove(id: string): void {
    if (idPattern.test(id)) rmSync(join(this.#folder, id), { force: true });
  }
}
