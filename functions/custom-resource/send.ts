import type { IncomingMessage, RequestOptions } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { DavitError } from '../../shared/model/errors.ts';
import type { ReturnAddress } from '../../shared/model/stack.ts';
import { type Answer, responseBody } from './response.ts';

const pausesMs = [200, 1000];
const attemptMs = 5000;

/** Gives the status, or the code of the failure. It throws no error of axios, as those hold the presigned URL. */
async function put(url: string, body: Buffer): Promise<number | string> {
  // axios is loaded on first use, because most operations have no stack to answer.
  const { default: axios } = await import('axios');
  const { request } = url.startsWith('https:')
    ? process.getBuiltinModule('node:https')
    : process.getBuiltinModule('node:http');
  // The signature covers an empty content type, and the path and query as written, which axios would normalize.
  const path = url.replace(/^\w+:\/\/[^/?]*\/?/, '/');
  try {
    const { status, data } = await axios.put<IncomingMessage>(url, body, {
      headers: { 'Content-Type': '' },
      transport: {
        request: (options: RequestOptions, onResponse: (response: IncomingMessage) => void) =>
          request({ ...options, path, agent: false }, onResponse),
      },
      signal: AbortSignal.timeout(attemptMs),
      proxy: false,
      maxRedirects: 0,
      responseType: 'stream',
      validateStatus: null,
    });
    data.destroy();
    return status;
  } catch (error) {
    return axios.isCancel(error) ? 'ABORT_ERR' : ((error as NodeJS.ErrnoException).code ?? 'no answer');
  }
}

/**
 * Sends the response to CloudFormation. Returns the reason if it is refused for good, and throws if a later retry may
 * help.
 */
export async function sendAnswer(to: ReturnAddress, answer: Answer): Promise<string | undefined> {
  const body = Buffer.from(responseBody(to, answer));
  for (let attempt = 0; ; attempt++) {
    const outcome = await put(to.url, body);
    if (typeof outcome === 'number' && outcome < 300) return undefined;
    if (outcome === 403 || outcome === 404) return `Its response URL answered ${outcome}, and has probably expired.`;
    const pause = pausesMs[attempt];
    if (pause === undefined) throw new DavitError('NetworkFailure', `CloudFormation's response URL gave ${outcome}.`);
    await sleep(pause);
  }
}
