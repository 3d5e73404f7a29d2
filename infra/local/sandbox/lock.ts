import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { realpath, rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { DavitError } from '../../../shared/model/errors.ts';

/**
 * Keeps a second sandbox out of a folder, and returns the function that unlocks it. The lock is a listening socket,
 * because the kernel closes that when its process dies. The socket is in /tmp because its path must be short.
 */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const digest = createHash('sha256').update(await realpath(folder));
  const path = `/tmp/davit-${process.getuid?.()}-${digest.digest('hex').slice(0, 32)}.lock`;
  const server = createServer((socket) => socket.destroy()).unref();
  const listen = () => once(server.listen(path), 'listening');
  await listen().catch(async (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EADDRINUSE') throw error;
    if (await isListening(path)) {
      throw new DavitError(
        'ResourceConflict',
        `A sandbox is already running in ${folder}. Stop it, or use another data folder.`,
      );
    }
    await rm(path, { force: true });
    await listen();
  });
  return async () => {
    await once(server.close(), 'close');
  };
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
