import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Iam } from './iam.ts';
import type { Functions } from './lambda/functions.ts';
import { account, region } from './template/names.ts';
import { ignored, type Template } from './template/template.ts';

export interface Schedule {
  start(): void;
  stop(): void;
}

const ruleSchema = z.strictObject({
  ScheduleExpression: z
    .string()
    .regex(/^rate\([1-9]\d? minutes?\)$/)
    .transform((rate) => Number(rate.replace(/\D/g, '')) * 60_000),
  State: z.literal('ENABLED'),
  Targets: z.array(z.strictObject({ Id: ignored, Arn: z.string().startsWith('arn:aws:lambda:') })),
  Description: ignored,
  Tags: ignored,
});

const eventOf = (rule: string) => ({
  version: '0',
  id: randomUUID(),
  'detail-type': 'Scheduled Event',
  source: 'aws.events',
  account,
  time: new Date().toISOString().replace(/\.\d+/, ''),
  region,
  resources: [rule],
  detail: {},
});

/** Each rule fires once at the start, for what fell due while the server was down, and then at its rate. */
export function loadSchedule(
  template: Template,
  iam: Iam,
  functions: Functions,
  log: (line: string) => void,
): Schedule {
  const rules = template.resources('AWS::Events::Rule', ruleSchema);
  const timers: NodeJS.Timeout[] = [];

  function fire({ id, arn, properties }: (typeof rules)[number]): void {
    for (const { Arn: target } of properties.Targets) {
      if (!iam.mayInvoke(target, 'events.amazonaws.com', arn)) log(`Rule ${id} may not invoke ${target}.`);
      // The function has logged its own failure, and the next firing is the retry.
      else functions.invoke(target, JSON.stringify(eventOf(arn))).catch(() => {});
    }
  }

  return {
    start() {
      for (const rule of rules) {
        fire(rule);
        timers.push(setInterval(fire, rule.properties.ScheduleExpression, rule));
      }
    },
    stop() {
      for (const timer of timers) clearInterval(timer);
    },
  };
}
