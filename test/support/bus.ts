import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { InvokeCommand } from '@aws-sdk/client-lambda';
import { clientsFor, functionArn } from './aws.ts';

/** A stack's event bus: commands in through the stock SDK, results out of `events.jsonl`. */
export function busOf({ aws, dataDir }) {
  const { events, lambda } = clientsFor(aws);
  const file = join(dataDir, 'events.jsonl');

  /** The events about a resource so far, each as its detail with its `type`. */
  const about = (name: string) =>
    (existsSync(file) ? readFileSync(file, 'utf8') : '')
      .split('\n')
      .slice(0, -1)
      .filter((line) => line.includes(name))
      .map((line) => JSON.parse(line))
      .map((event) => ({ type: event['detail-type'], source: event.source, ...event.detail }))
      .filter(({ resource, requestId }) => resource === name || requestId === name);

  const results = (name: string) => about(name).filter(({ type }) => type !== 'Health Changed');

  return {
    about,
    /** A command's `time` goes to the entry, and the rest into its detail. */
    put: (...commands) =>
      events.send(
        new PutEventsCommand({
          Entries: commands.map(({ time, ...detail }) => ({
            EventBusName: aws.eventBus,
            Source: 'tests',
            DetailType: 'Davit Command',
            Time: time && new Date(time),
            Detail: JSON.stringify(detail),
          })),
        }),
      ),
    /** Waits until there are this many events of operations. The benchmark calls this too, so it cannot use `vi.waitUntil`. */
    async results(name: string, count: number) {
      const signal = AbortSignal.timeout(60_000);
      while (results(name).length < count) await sleep(100, undefined, { signal });
      return results(name);
    },
    /** Runs a function with an event, as a rule does. */
    async deliver(name: string, event) {
      const answer = await lambda.send(
        new InvokeCommand({ FunctionName: functionArn(name), Payload: JSON.stringify(event) }),
      );
      if (answer.FunctionError) throw new Error(answer.Payload.transformToString());
    },
  };
}
