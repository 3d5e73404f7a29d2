import { Aws, RemovalPolicy } from 'aws-cdk-lib';
import { type ILogGroup, LogGroup, type RetentionDays } from 'aws-cdk-lib/aws-logs';
import {
  DefinitionBody,
  type IChainable,
  LogLevel,
  StateMachine,
  StateMachineType,
} from 'aws-cdk-lib/aws-stepfunctions';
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
  destination: ILogGroup,
  stateMachineType?: StateMachineType,
): StateMachine {
  const flow = new Construct(scope, id);
  const definitionBody = DefinitionBody.fromChainable(define(new States(flow, steps)));
  // An execution's data holds no content, but may quote an error, so the log has only the states.
  const logs = { destination, level: LogLevel.ALL, includeExecutionData: false };
  const machine = new StateMachine(flow, 'Machine', { definitionBody, logs, stateMachineType });
  acknowledge(
    machine,
    'IAM5',
    'A grant to invoke a step covers its versions, and log delivery is granted only on "*".',
  );
  acknowledge(machine, 'SF2', 'X-Ray needs rights on "*". A flow is one chain of steps, which its history times.');
  return machine;
}

/** Any log group outside /aws/vendedlogs/ lengthens a resource policy that the whole account shares, and that fills up. */
export function addFlowLogs(scope: Construct, retention: RetentionDays): LogGroup {
  const logGroupName = `/aws/vendedlogs/states/${Aws.STACK_NAME}-${scope.node.addr.slice(-8)}`;
  return new LogGroup(scope, 'FlowLogs', { logGroupName, retention, removalPolicy: RemovalPolicy.DESTROY });
}

export const addObjectFlows = (
  scope: Construct,
  steps: StepFunctions,
  logs: ILogGroup,
): Record<ObjectFlowName, StateMachine> => ({
  'create-then-poll': addFlow(scope, 'CreateThenPoll', steps, createThenPoll, logs),
  'delete-then-wait': addFlow(scope, 'DeleteThenWait', steps, deleteThenWait, logs),
  inspect: addFlow(scope, 'Inspect', steps, inspect, logs),
  check: addFlow(scope, 'Check', steps, inspect, logs, StateMachineType.EXPRESS),
});
