import { Duration } from 'aws-cdk-lib';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { LambdaInvoke } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import type { Construct } from 'constructs';
import { limits } from '../shared/model/limits.ts';
import type { Facts, StepName, Work } from '../shared/model/progress.ts';

export type StepFunctions<Name extends string = StepName> = Record<Name | 'finish', IFunction>;

// Conditions on the facts that each step reports.
export const isUnplanned = sfn.Condition.booleanEquals('$.planned', false);
export const isLeft = (work: Work) => sfn.Condition.numberGreaterThan(`$.left.${work}`, 0);
export const outcomeIs = (outcome: NonNullable<Facts['outcome']>) => sfn.Condition.stringEquals('$.outcome', outcome);
const mustWait = sfn.Condition.numberGreaterThan('$.waitSeconds', 0);

/** When the condition holds, the task runs: at once, or after the named Wait state if the last step asked for a pause. */
export interface Rule {
  when: sfn.Condition;
  run: LambdaInvoke;
  wait: string;
}

/** CDK's own list leaves out throttling. */
const lambdaOutages = [
  'Lambda.ServiceException',
  'Lambda.SdkClientException',
  'Lambda.ClientExecutionTimeoutException',
  'Lambda.TooManyRequestsException',
];

/** A function that has been idle for weeks takes minutes to get its code and its network back. */
const lambdaWaking = [
  'Lambda.ResourceNotReadyException',
  'Lambda.ENINotReadyException',
  'Lambda.CodeArtifactUserPendingException',
  'Lambda.ResourceConflictException',
  'Lambda.AWSLambdaException',
];

/** Makes the states of one machine. Every path through them ends in Finish, which frees the lock. */
export class States<Name extends string = StepName> {
  readonly finish: LambdaInvoke;
  readonly #scope: Construct;
  readonly #functions: StepFunctions<Name>;

  constructor(scope: Construct, functions: StepFunctions<Name>) {
    this.#scope = scope;
    this.#functions = functions;
    this.finish = this.#invoke('Finish', 'finish', 6);
  }

  /** A task that keeps crashing goes to Finish, which fails the operation. */
  task(name: string, step: Name): LambdaInvoke {
    const task = this.#invoke(name, step, 3);
    task.addCatch(this.finish, { resultPath: '$.crash' });
    return task;
  }

  /**
   * Takes back a drain, when Finish asks for that. Its result and its errors are dropped, so that Finish gets the facts of
   * the failure or the cancel again.
   */
  uncordon(step: Name): LambdaInvoke {
    const task = this.#invoke('Uncordon', step, 5, sfn.JsonPath.DISCARD);
    task.addCatch(this.finish, { resultPath: sfn.JsonPath.DISCARD }).next(this.finish);
    return task;
  }

  /** The Choice that follows each of these tasks. The first rule that holds decides, and if none does, Finish is next. */
  whatIsLeft(rules: Rule[]): void {
    const choice = new sfn.Choice(this.#scope, 'What Is Left?');
    for (const { when, run, wait } of rules) {
      const pause = new sfn.Wait(this.#scope, wait, { time: sfn.WaitTime.secondsPath('$.waitSeconds') });
      choice.when(sfn.Condition.and(when, mustWait), pause.next(run)).when(when, run);
      run.next(choice);
    }
    choice.otherwise(this.finish);
  }

  /** The Choice after Finish, which ends the execution as the operation ended. */
  ending(name: string): sfn.Choice {
    const failed = new sfn.Fail(this.#scope, 'Failed', { error: 'OperationFailed', cause: 'The operation says why.' });
    return new sfn.Choice(this.#scope, name)
      .when(outcomeIs('succeeded'), new sfn.Succeed(this.#scope, 'Succeeded'))
      .otherwise(failed);
  }

  #invoke(name: string, step: Name | 'finish', retries: number, resultPath?: string): LambdaInvoke {
    const task = new LambdaInvoke(this.#scope, name, {
      lambdaFunction: this.#functions[step],
      payloadResponseOnly: true,
      resultPath,
      retryOnServiceExceptions: false,
      // The task outlasts its function, so that a retry never runs beside the attempt before it.
      taskTimeout: sfn.Timeout.duration(Duration.seconds(limits.functionSeconds + 30)),
    });
    const interval = Duration.seconds(1);
    task.addRetry({ errors: lambdaOutages, interval, maxAttempts: 8, jitterStrategy: sfn.JitterType.FULL });
    task.addRetry({ errors: lambdaWaking, interval, maxAttempts: 24, maxDelay: Duration.seconds(30) });
    task.addRetry({ errors: [sfn.Errors.ALL], interval, maxAttempts: retries });
    return task;
  }
}
