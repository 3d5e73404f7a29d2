import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import { logCrashes } from './logging.ts';

/** Time to save progress and answer after the signal has ended the requests in flight. */
const marginMs = 8000;

/** A handler whose signal fires before Lambda would end it. Middy's own early timeout would abandon work instead. */
export function lambda<Event, Result>(handle: (event: Event, signal: AbortSignal) => Promise<Result>) {
  return middy<Event, Result>({ timeoutEarlyInMillis: 0 })
    .use(logCrashes<Event, Result>())
    .handler((event: Event, context: Context) =>
      handle(event, AbortSignal.timeout(Math.max(context.getRemainingTimeInMillis() - marginMs, 0))),
    );
}
