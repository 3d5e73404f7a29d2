import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { DavitError } from '../model/errors.ts';
import type { Page } from '../model/resource.ts';
import { readAnswer } from './answer.ts';
import { encodeBody } from './body.ts';
import { exchange } from './exchange.ts';
import { type Request, target } from './requests.ts';
import type { Server } from './server.ts';

/** Finds the server. It is called for every attempt, because a restarted server may have a new token and port. */
export type Locate = () => Server;

const retryPausesMs = [100, 500, 2000];
const droppedCodes = ['ECONNRESET', 'EPIPE'];
const busyStatuses = [429, 500, 502, 503, 504];

/** Sends a request, again if the connection drops: the idempotency key keeps it from running twice. */
export async function call<Result>(locate: Locate, request: Request, signal?: AbortSignal): Promise<Result> {
  const body = await encodeBody(request.body);
  if (request.method !== 'GET') body.headers['idempotency-key'] = randomUUID();

  for (let attempt = 0; ; attempt++) {
    const { url: base, token, ...signing } = locate();
    const url = new URL(base + target(request));
    const { origin } = url;
    // The AWS libraries are loaded only to sign, as they would slow every command down.
    const headers = token
      ? { ...body.headers, authorization: `Bearer ${token}` }
      : await (await import('./signature.ts')).signedHeaders(request.method, url, body, signing);
    const pause = retryPausesMs[attempt];
    const answer = await exchange(request.method, url, { ...body, headers }, signal).catch(
      ({ code = '', message }: NodeJS.ErrnoException) => {
        if (pause && droppedCodes.includes(code)) return undefined;
        const cause = `Cannot reach the Davit server at ${origin}: ${message || code}.`;
        throw new DavitError(
          'NetworkFailure',
          `${cause} Check ${token ? 'that "davit serve" is running' : 'DAVIT_URL'}.`,
        );
      },
    );
    if (answer && !(pause && busyStatuses.includes(answer.status))) return readAnswer(answer, origin, !token) as Result;
    await sleep(pause, undefined, { signal });
  }
}

export async function allPages<Item>(locate: Locate, request: Request, signal?: AbortSignal): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await call<Page<Item>>(locate, { ...request, query: { ...request.query, cursor } }, signal);
    items.push(...page.items);
    cursor = page.cursor ?? undefined;
  } while (cursor);
  return items;
}
