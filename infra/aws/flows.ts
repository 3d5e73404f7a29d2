import { DefinitionBody, type IChainable, StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import type { ObjectFlowName } from '../../shared/model/progress.ts';
import { createThenPoll } from '../../statemachines/create-then-poll.ts';
import { deleteThenWait } from '../../statemachines/delete-then-wait.ts';
import { inspect } from '../../statemachines/inspect.ts';
import { States, type StepFunctions } from '../../statemachines/states.ts';
import { acknowledge } from './grants.ts';

export function addFlow<Name extends string>(
  scope: Construct,
  id: string,
  steps: StepFunctions<Name>,
  define: (states: States<Name>) => IChainable,
): StateMachine {
  const flow = new Construct(scope, id);
  const definitionBody = DefinitionBody.fromChainable(define(new States(flow, steps)));
  const machine = new StateMachine(flow, 'Machine', { definitionBody });
  acknowledge(machine, 'IAM5', "CDK's grant to invoke a step also covers that function's versions and aliases.");
  acknowledge(machine, 'SF1', 'Logging needs rights on "*". The history is kept for 90 days, and each step logs.');
  acknowledge(machine, 'SF2', 'X-Ray needs rights on "*". A flow is one chain of steps, which its history times.');
  return machine;
}

export const addObjectFlows = (scope: Construct, steps: StepFunctions): Record<ObjectFlowName, StateMachine> => ({
  'create-then-poll': addFlow(scope, 'CreateThenPoll', steps, createThenPoll),
  'delete-then-wait': addFlow(scope, 'DeleteThenWait', steps, deleteThenWait),
  inspect: addFlow(scope, 'Inspect', steps, inspect),
});
