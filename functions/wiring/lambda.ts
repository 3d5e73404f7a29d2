import { Logger } from '@aws-lambda-powertools/logger';
import type { MiddlewareObj } from '@middy/core';
import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import { DavitError } from '../../shared/model/errors.ts';
import { jsonEscape } from '../../shared/model/json.ts';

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

/** JSON leaves these as they are, and they would steer the terminal of whoever reads the log. */
const controlCharacters = /[\u007f-\u009f\p{Bidi_Control}]/gu;

export const logger = new Logger({
  jsonReplacerFn: (_key, value) => (typeof value === 'string' ? value.replace(controlCharacters, jsonEscape) : value),
});

/**
 * An error as it may be logged, or kept in an execution's history. Only our own messages and those of AWS are known to
 * hold no user's value: a parser's, for one, quotes its input.
 */
export function withoutValues(error: unknown): Error {
  if (!(error instanceof Error)) return new Error('Something other than an error was thrown.');
  const safe = error instanceof DavitError || '$metadata' in error;
  const { code = 'no code' } = error as { code?: unknown };
  const shown = new Error(safe ? error.message : `An unexpected error (${code}), whose message is withheld.`);
  const frames = (error.stack ?? '').slice(`${error.name}: ${error.message}`.length).match(/^ {4}at .*/gm) ?? [];
  return Object.assign(shown, { name: error.name, stack: [`${error.name}: ${shown.message}`, ...frames].join('\n') });
}

function logCrashes<Event, Result>(): MiddlewareObj<Event, Result> {
  return {
    onError(request) {
      request.error = withoutValues(request.error);
      logger.error('Crashed', { requestId: request.context.awsRequestId, error: request.error });
    },
  };
}
