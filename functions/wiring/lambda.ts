import { Logger } from '@aws-lambda-powertools/logger';
import type { MiddlewareObj } from '@middy/core';
import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import { DavitError } from '../../shared/model/errors.ts';
import { jsonEscape } from '../../shared/model/json.ts';
import type { Progress } from '../../shared/model/progress.ts';

/** The time that a handler has to save its progress and return, after the signal has aborted its requests. */
const marginMs = 8000;

/**
 * Wraps a handler, and gives it a signal that fires before Lambda's timeout. Middy's early timeout is off, as it would
 * abandon unsaved work.
 */
export function lambda<Event, Result>(handle: (event: Event, signal: AbortSignal) => Promise<Result>) {
  return middy<Event, Result>({ timeoutEarlyInMillis: 0 })
    .use(logCrashes<Event, Result>())
    .handler((event: Event, context: Context) =>
      handle(event, AbortSignal.timeout(Math.max(context.getRemainingTimeInMillis() - marginMs, 0))),
    );
}

/**
 * Control characters that JSON does not escape, and that could manipulate the terminal of someone who reads the log.
 */
const controlCharacters = /[\u007f-\u009f\p{Bidi_Control}]/gu;

export const logger = new Logger({
  jsonReplacerFn: (_key, value) => (typeof value === 'string' ? value.replace(controlCharacters, jsonEscape) : value),
});

/**
 * Makes an error safe for logs and execution histories. Only messages from Davit and AWS are kept, because others may
 * hold a user's value: a parser quotes its input, for example.
 */
export function withoutValues(error: unknown): Error {
  if (!(error instanceof Error)) return new Error('Something other than an error was thrown.');
  const safe = error instanceof DavitError || '$metadata' in error;
  const { code = 'no code' } = error as { code?: unknown };
  const shown = new Error(safe ? error.message : `An unexpected error (${code}), whose message is withheld.`);
  const frames = (error.stack ?? '').slice(`${error.name}: ${error.message}`.length).match(/^ {4}at .*/gm) ?? [];
  return Object.assign(shown, { name: error.name, stack: [`${error.name}: ${shown.message}`, ...frames].join('\n') });
}

/** Runs a step of a state machine, and logs the facts that it reports. */
export async function logStep(run: () => Promise<Progress>): Promise<Progress> {
  const started = Date.now();
  const progress = await run();
  const { operation, planned, stage, left, waitSeconds, error } = progress;
  const facts = { operation, planned, stage, left, waitSeconds, code: error?.code };
  logger.info('Step ended', { ...facts, milliseconds: Date.now() - started });
  return progress;
}

function logCrashes<Event, Result>(): MiddlewareObj<Event, Result> {
  return {
    onError(request) {
      request.error = withoutValues(request.error);
      logger.error('Crashed', { requestId: request.context.awsRequestId, error: request.error });
    },
  };
}
