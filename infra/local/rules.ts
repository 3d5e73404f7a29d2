import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import { isObject, stringifyJson } from '../../shared/model/json.ts';
import { detailTypes, eventSource } from '../../shared/model/operation.ts';
import type { Iam } from './iam.ts';
import type { Backlog } from './lambda/backlog.ts';
import type { Functions } from './lambda/functions.ts';
import { LogFile } from './lambda/log-file.ts';
import { account, region } from './template/names.ts';
import { ignored, type Template, unsupported } from './template/template.ts';

interface Happening {
  source: string;
  type: string;
  detail: object;
  resources: string[];
  time?: number;
}

export interface Rules {
  /** The name of the stack's own bus. */
  bus: string;
  /** Gives the event's ID. */
  put(bus: string, happening: Happening): string;
  /** Each schedule fires once at the start, for what fell due while the server was down, and then at its rate. */
  start(): void;
  stop(): void;
}

const maxEventsBytes = 32 * 1024 * 1024;

/** An event pattern. Only lists of exact values are supported. */
type Pattern = { [field: string]: Pattern | (string | boolean)[] };
const patternSchema: z.ZodType<Pattern> = z.lazy(() =>
  z.record(z.string(), z.union([z.array(z.union([z.string(), z.boolean()])), patternSchema])),
);

const busSchema = z.strictObject({ Name: z.string(), Tags: ignored });
const ruleSchema = z.strictObject({
  ScheduleExpression: z
    .string()
    .regex(/^rate\([1-9]\d? minutes?\)$/)
    .transform((rate) => Number(rate.replace(/\D/g, '')) * 60_000)
    .optional(),
  EventBusName: z.string().default('default'),
  EventPattern: patternSchema.optional(),
  State: z.literal('ENABLED'),
  Targets: z.array(
    z.strictObject({ Id: ignored, Arn: z.string().startsWith('arn:aws:lambda:'), DeadLetterConfig: ignored }),
  ),
  Description: ignored,
  Tags: ignored,
});

function matches(pattern: Pattern[string], value: unknown): boolean {
  if (Array.isArray(pattern)) return pattern.some((wanted) => wanted === value);
  return isObject(value) && Object.entries(pattern).every(([field, inner]) => matches(inner, value[field]));
}

const eventOf = ({ source, type, detail, resources, time = Date.now() }: Happening) => ({
  version: '0',
  id: randomUUID(),
  'detail-type': type,
  source,
  account,
  time: new Date(time).toISOString().replace(/\.\d+/, ''),
  region,
  resources,
  detail,
});

export function loadRules(
  template: Template,
  { iam, functions, backlog }: { iam: Iam; functions: Functions; backlog: Backlog },
  { dataDir, log }: { dataDir: string; log(line: string): void },
): Rules {
  const [own, another] = template.resources('AWS::Events::EventBus', busSchema);
  if (!own || another) throw unsupported('AWS::Events::EventBus', 'there must be exactly one');
  const rules = template.resources('AWS::Events::Rule', ruleSchema);
  const published = new LogFile(join(dataDir, 'events.jsonl'), maxEventsBytes);
  const timers: NodeJS.Timeout[] = [];

  function targetsOf({ id, arn, properties }: (typeof rules)[number]): string[] {
    return properties.Targets.flatMap(({ Arn: target }) => {
      if (iam.mayInvoke(target, 'events.amazonaws.com', arn)) return target;
      log(`Rule ${id} may not invoke ${target}.`);
      return [];
    });
  }

  function fire(rule: (typeof rules)[number]): void {
    const event = eventOf({ source: 'aws.events', type: 'Scheduled Event', detail: {}, resources: [rule.arn] });
    // The function has logged its own failure, and the next firing is the retry.
    for (const target of targetsOf(rule)) functions.invoke(target, JSON.stringify(event)).catch(() => {});
  }

  return {
    bus: own.ref,
    put(bus, happening) {
      const event = eventOf(happening);
      const text = stringifyJson(event);
      const matching = rules.filter(
        ({ properties: { EventBusName, EventPattern } }) =>
          EventBusName === bus && EventPattern && matches(EventPattern, event),
      );
      for (const target of matching.flatMap(targetsOf)) backlog.add(target, text);
      if (matching.length === 0 && event.source !== eventSource && !event.source.startsWith('aws.')) {
        // AWS reports success for such an event, and loses it.
        log(`No rule takes the event ${event.id}. A command is a "Davit Command" on the bus ${own.ref}.`);
      }
      if (bus === own.ref && event.source === eventSource && event['detail-type'] !== detailTypes.command) {
        published.append(`${text}\n`);
      }
      return event.id;
    },
    start() {
      for (const rule of rules.filter(({ properties }) => properties.ScheduleExpression)) {
        fire(rule);
        timers.push(setInterval(fire, rule.properties.ScheduleExpression, rule));
      }
    },
    stop() {
      for (const timer of timers) clearInterval(timer);
    },
  };
}
