import { DescribeExecutionCommand, SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import type { Flows } from '../../shared/engine/services.ts';
import { type FlowName, unplanned } from '../../shared/model/progress.ts';
import { clientSettings, setting } from './services.ts';
import { unsent } from './unsent.ts';

const client = new SFNClient(clientSettings);
const machines: Record<FlowName, string> = JSON.parse(setting('DAVIT_FLOWS'));

/** An execution's name has 80 characters at most, so it is the operation's ULID alone. */
const nameOf = (operation: string) => operation.slice(operation.lastIndexOf('.') + 1);
const isNamed = (error: unknown, name: string) => error instanceof Error && error.name === name;

export const flows: Flows = {
  arn(flow, operation) {
    // An Express execution's ARN goes on with an ID that Step Functions picks.
    const kind = flow === 'check' ? ':express:' : ':execution:';
    return `${machines[flow].replace(':stateMachine:', kind)}:${nameOf(operation)}`;
  },

  async start(flow, operation) {
    const input = JSON.stringify(unplanned({ operation }));
    const start = { stateMachineArn: machines[flow], name: nameOf(operation), input };
    try {
      await client.send(new StartExecutionCommand(start));
    } catch (error) {
      if (!isNamed(error, 'ExecutionAlreadyExists')) throw error;
    }
  },

  async describe(executionArn) {
    try {
      const { status = 'RUNNING', stopDate } = await client.send(new DescribeExecutionCommand({ executionArn }));
      return stopDate ? { state: 'closed', status, at: stopDate.getTime() } : { state: 'running' };
    } catch (error) {
      if (isNamed(error, 'ExecutionDoesNotExist')) return { state: 'missing' };
      throw error;
    }
  },
};

/** For the init phase. */
export const prepareFlows = (): Promise<unknown> =>
  client.send(new StartExecutionCommand({ stateMachineArn: machines.inspect }), unsent);
