import { DefinitionBody, type IChainable, StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import type { FlowName } from '../../shared/model/progress.ts';
import { createThenPoll } from '../../statemachines/create-then-poll.ts';
import { deleteThenWait } from '../../statemachines/delete-then-wait.ts';
import { inspect } from '../../statemachines/inspect.ts';
import { States, type StepFunctions } from '../../statemachines/states.ts';
import { acknowledge } from './grants.ts';

export function addFlows(scope: Construct, steps: StepFunctions): Record<FlowName, StateMachine> {
  const add = (id: string, define: (states: States) => IChainable) => {
    const flow = new Construct(scope, id);
    const definitionBody = DefinitionBody.fromChainable(define(new States(flow, steps)));
    const machine = new StateMachine(flow, 'Machine', { definitionBody });
    acknowledge(machine, 'IAM5', "CDK's grant to invoke a step also covers that function's versions and aliases.");
    acknowledge(machine, 'SF1', 'Logging needs rights on "*". The history is kept for 90 days, and each step logs.');
    acknowledge(machine, 'SF2', 'X-Ray needs rights on "*". A flow is one chain of steps, which its history times.');
    return machine;
  };
  return {
    'create-then-poll': add('CreateThenPoll', createThenPoll),
    'delete-then-wait': add('DeleteThenWait', deleteThenWait),
    inspect: add('Inspect', inspect),
  };
}
