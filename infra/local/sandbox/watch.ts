import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AxiosInstance } from 'axios';

/** Reports every object of a collection, and again on each change, until aborted. A reconnection reports them all anew. */
export async function watch<T>(
  http: AxiosInstance,
  collection: string,
  onObject: (object: T) => void,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    // The server ends every watch sooner or later. Whatever the cause, the watch is simply opened again.
    await watchOnce(http, collection, onObject, signal).catch(() => undefined);
    await sleep(250, undefined, { signal }).catch(() => undefined);
  }
}

async function watchOnce<T>(
  http: AxiosInstance,
  collection: string,
  onObject: (object: T) => void,
  signal: AbortSignal,
): Promise<void> {
  // From version 0, a watch opens with what exists, so there is nothing to list and no position to lose.
  const params = { watch: true, resourceVersion: 0 };
  const { data } = await http.get<Readable>(collection, { params, responseType: 'stream', signal });
  let partial = '';
  for await (const chunk of data.setEncoding('utf8')) {
    const lines = `${partial}${chunk}`.split('\n');
    partial = lines.pop() ?? '';
    for (const line of lines) {
      const event: { type?: string; object: T } = JSON.parse(line);
      if (event.type === 'ADDED' || event.type === 'MODIFIED') onObject(event.object);
    }
  }
}
