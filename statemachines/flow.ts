import { Duration } from 'aws-cdk-lib';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { LambdaInvoke } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { Construct } from 'constructs';
import type { Cursor, StepName } from '../shared/model/cursor.ts';
import { limits } from '../shared/model/limits.ts';

export type StepFunctions = Record<StepName, IFunction>;

/** For each step of a flow, the other steps that may follow it. Any step may also repeat, or go to Finish. */
export type Successors = Partial<Record<StepName, StepName[]>>;

const lambdaOutages = [
  'Lambda.ServiceException',
  'Lambda.AWSLambdaException',
  'Lambda.SdkClientException',
  'Lambda.ClientExecutionTimeoutException',
  'Lambda.TooManyRequestsException',
];

const nextIs = (next: Cursor['next']) => sfn.Condition.stringEquals('$.next', next);
const title = (step: StepName) => step.charAt(0).toUpperCase() + step.slice(1);

/** A state machine that starts with Plan and on every path ends with Finish. */
export class Flow extends Construct {
  readonly machine: sfn.StateMachine;
  readonly #functions: StepFunctions;
  readonly #tasks = new Map<StepName, LambdaInvoke>();

  constructor(scope: Construct, id: string, functions: StepFunctions, successors: Successors) {
    super(scope, id);
    this.#functions = functions;
    const finish = this.#task('finish');
    // A running execution keeps its definition through a deployment, and may then be asked for a step that it lacks.
    const stray = new sfn.Pass(this, 'No Such Step', {
      result: sfn.Result.fromObject({ Error: 'NoSuchStep', Cause: 'The state machine has no way to the next step.' }),
      resultPath: '$.crash',
    }).next(finish);

    for (const [step, following] of Object.entries(successors) as [StepName, StepName[]][]) {
      const task = this.#task(step);
      const choice = new sfn.Choice(this, `After ${title(step)}`);
      if (step === 'finish') {
        choice.when(nextIs('succeeded'), new sfn.Succeed(this, 'Succeeded'));
        choice.otherwise(new sfn.Fail(this, 'Failed', { error: 'OperationFailed', cause: 'The operation says why.' }));
      } else {
        const wait = new sfn.Wait(this, `Wait to ${title(step)}`, { time: sfn.WaitTime.secondsPath('$.wait') });
        choice.when(sfn.Condition.numberGreaterThan('$.wait', 0), wait.next(task));
        choice.when(nextIs(step), task).when(nextIs('finish'), finish).otherwise(stray);
        task.addCatch(finish, { resultPath: '$.crash' });
      }
      for (const next of following) choice.when(nextIs(next), this.#task(next));
      task.next(choice);
    }

    this.machine = new sfn.StateMachine(this, 'Machine', {
      definitionBody: sfn.DefinitionBody.fromChainable(this.#task('plan')),
    });
  }

  #task(step: StepName): LambdaInvoke {
    const existing = this.#tasks.get(step);
    if (existing) return existing;
    const task = new LambdaInvoke(this, title(step), {
      lambdaFunction: this.#functions[step],
      payloadResponseOnly: true,
      // CDK's own list leaves out throttling.
      retryOnServiceExceptions: false,
      // Longer than the function, so that a retry never runs beside the attempt before it.
      taskTimeout: sfn.Timeout.duration(Duration.seconds(limits.functionSeconds + 30)),
    });
    const interval = Duration.seconds(1);
    task.addRetry({ errors: lambdaOutages, interval, maxAttempts: 8, jitterStrategy: sfn.JitterType.FULL });
    // Finish frees the lock, so it is the last to give up.
    task.addRetry({ errors: [sfn.Errors.ALL], interval, maxAttempts: step === 'finish' ? 6 : 3 });
    this.#tasks.set(step, task);
    return task;
  }
}
