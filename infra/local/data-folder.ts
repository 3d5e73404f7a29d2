import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DavitError } from '../../shared/model/errors.ts';
import { StorageError } from './disk.ts';

export function privateFolder(...path: string[]): string {
  const folder = join(...path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export function createDataFolder(dataDir: string): void {
  try {
    const ignore = join(privateFolder(dataDir), '.gitignore');
    if (!existsSync(ignore)) writeAtomically(ignore, '*\n');
  } catch (error) {
    if (error instanceof StorageError && error.full) throw error;
    throw new DavitError('InvalidRequest', `${dataDir} cannot be used as the data folder: ${(error as Error).message}`);
  }
}

/**
 * Writes a file so that a reader finds the old content or the new, even after `kill -9`, and with `flush` after a power
 * cut.
 */
export function writeAtomically(file: string, content: string, { flush = false } = {}): void {
  try {
    writeFileSync(`${file}.tmp`, content, { mode: 0o600, flush });
    renameSync(`${file}.tmp`, file);
  } catch (error) {
    // The partial file is removed, because the disk may be full. If that fails too, the first error is still the one
    // thrown.
    try {
      rmSync(`${file}.tmp`, { force: true });
    } catch {}
    throw new StorageError(dirname(file), error);
  }
}

/** 32 random bytes in hex, made on first use. */
export function lastingSecret(file: string): string {
  if (!existsSync(file)) writeAtomically(file, `${randomBytes(32).toString('hex')}\n`, { flush: true });
  const secret = readFileSync(file, 'utf8').trim();
  if (/^[0-9a-f]{64}$/.test(secret)) return secret;
  throw new DavitError('InvalidRequest', `${file} is damaged: it should hold 64 hex digits. Restore it from a backup.`);
}
