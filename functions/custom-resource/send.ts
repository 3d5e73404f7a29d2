import { setTimeout as sleep } from 'node:timers/promises';
import { DavitError } from '../../shared/model/errors.ts';
import type { ReturnAddress } from '../../shared/model/stack.ts';
import { type Answer, responseBody } from './response.ts';

const pausesMs = [200, 1000];
const attemptMs = 5000;

/** The status, or why there is none. No error leaves here, as it could quote the URL. */
function put(url: string, body: Buffer): Promise<number | string> {
  const { request } = url.startsWith('https:')
    ? process.getBuiltinModule('node:https')
    : process.getBuiltinModule('node:http');
  // The signature covers an empty content type, and the path as it is written, which a URL parser would tidy.
  const headers = { 'content-type': '', 'content-length': body.length };
  const path = url.replace(/^\w+:\/\/[^/?]*\/?/, '/');
  return new Promise((resolve) => {
    request(url, { method: 'PUT', path, headers, agent: false, signal: AbortSignal.timeout(attemptMs) }, (response) =>
      resolve(response.resume().statusCode ?? 0),
    )
      .on('error', ({ code }: NodeJS.ErrnoException) => resolve(code ?? 'no answer'))
      .end(body);
  });
}

/** Gives the reason if the answer is refused for good, and throws if sending it again later may help. */
export async function sendAnswer(to: ReturnAddress, answer: Answer): Promise<string | undefined> {
  const body = Buffer.from(responseBody(to, answer));
  for (let attempt = 0; ; attempt++) {
    const outcome = await put(to.url, body).catch(() => 400);
    if (typeof outcome === 'number' && outcome < 300) return undefined;
    if (outcome === 403 || outcome === 404) return `Its response URL answered ${outcome}, and has probably expired.`;
    const pause = pausesMs[attempt];
    if (pause === undefined) throw new DavitError('NetworkFailure', `CloudFormation's response URL gave ${outcome}.`);
    await sleep(pause);
  }
}
