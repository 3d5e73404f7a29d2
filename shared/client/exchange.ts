import type { Body } from './body.ts';

export interface Answer {
  status: number;
  text: string;
}

/** How long to wait for a response: longer than API Gateway lets any request take. */
const silenceMs = 45_000;

/** One HTTP request. Node's global agents keep the connection alive for the next. */
export function exchange(method: string, url: URL, body: Body, signal?: AbortSignal) {
  // Not an `import`, which reads every export of node:http, and so loads all of undici from Node 22 on.
  const { request } =
    url.protocol === 'https:' ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http');
  const headers = { ...body.headers, 'content-length': body.bytes?.length ?? 0 };

  return new Promise<Answer>((resolve, reject) => {
    const outgoing = request(url, { method, headers, signal, timeout: silenceMs }, (incoming) => {
      const chunks: Buffer[] = [];
      incoming.on('data', (chunk) => chunks.push(chunk));
      incoming.on('error', reject);
      incoming.on('end', () => resolve({ status: incoming.statusCode ?? 0, text: Buffer.concat(chunks).toString() }));
    });
    outgoing.on('timeout', () => outgoing.destroy(new Error(`no answer in ${silenceMs / 1000} s`)));
    outgoing.on('error', reject);
    outgoing.end(body.bytes);
  });
}
