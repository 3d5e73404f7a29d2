import { Duration } from 'aws-cdk-lib';
import { type IEventBus, Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import { detailTypes, eventSource } from '../../shared/model/operation.ts';

interface Wired {
  bus: IEventBus;
  deadLetters: IQueue;
  functions: Record<'events' | 'sweep', IFunction>;
  machines: IStateMachine[];
}

export function addRules(scope: Construct, { bus, deadLetters, functions, machines }: Wired): void {
  new Rule(scope, 'Commands', {
    eventBus: bus,
    eventPattern: { detailType: [detailTypes.command] },
    // The rule dead-letters only events that it could not deliver. The function dead-letters those that it kept failing
    // on.
    targets: [new LambdaFunction(functions.events, { deadLetterQueue: deadLetters })],
  });

  // These three rules need no dead-letter queue, because a later sweep makes up for a lost event.
  const targets = [new LambdaFunction(functions.sweep)];
  new Rule(scope, 'Schedule', { schedule: Schedule.rate(Duration.minutes(1)), targets });
  new Rule(scope, 'Corrections', {
    eventBus: bus,
    eventPattern: { source: [eventSource], detailType: [detailTypes.drift], detail: { correct: [true] } },
    targets,
  });
  new Rule(scope, 'Endings', {
    eventPattern: {
      source: ['aws.states'],
      detailType: ['Step Functions Execution Status Change'],
      detail: {
        status: ['ABORTED', 'TIMED_OUT', 'FAILED'],
        stateMachineArn: machines.map((machine) => machine.stateMachineArn),
      },
    },
    targets,
  });
}
