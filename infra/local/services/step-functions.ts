import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { AwsError, type Call, parseInput, type Service, unknownOperation } from '../gateway/service.ts';
import type { Execution } from '../states/execution-files.ts';
import type { Executions } from '../states/executions.ts';
import { maxDataBytes } from '../states/run.ts';

const startInput = z.strictObject({
  stateMachineArn: z.string(),
  name: z.string().min(1).max(80),
  input: z
    .string()
    .refine((input) => Buffer.byteLength(input) <= maxDataBytes, `Must be at most ${maxDataBytes} bytes`)
    .default('{}'),
});
const describeInput = z.strictObject({ executionArn: z.string() });
const stopInput = describeInput.extend({ error: z.string().optional(), cause: z.string().optional() });

const forbiddenInNames = /[\s\p{Cc}<>{}[\]?*"#%\\^|~`$&,;:/]/u;

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

export function stepFunctions(executions: Executions): Service {
  function start({ input: raw, authorize }: Call): Execution {
    const { stateMachineArn, name, input } = parseInput(startInput, raw);
    authorize({ action: 'states:StartExecution', resource: stateMachineArn });
    if (forbiddenInNames.test(name)) throw new AwsError('InvalidName', `Invalid Name: '${name}'`);
    if (!isJson(input)) throw new AwsError('InvalidExecutionInput', 'Invalid State Machine Execution Input');

    // An Express workflow starts anew for a name that it has seen.
    const executionArn = executions.isExpress(stateMachineArn)
      ? `${stateMachineArn.replace(':stateMachine:', ':express:')}:${name}:${randomUUID()}`
      : `${stateMachineArn.replace(':stateMachine:', ':execution:')}:${name}`;
    const existing = executions.find(executionArn);
    if (existing?.status === 'RUNNING' && existing.input === input) return existing;
    if (existing) throw new AwsError('ExecutionAlreadyExists', `Execution Already Exists: '${executionArn}'`);
    const started = executions.start({ executionArn, stateMachineArn, name, input });
    if (!started) throw new AwsError('StateMachineDoesNotExist', `State Machine Does Not Exist: '${stateMachineArn}'`);
    return started;
  }

  function find({ operation, authorize }: Call, executionArn: string): Execution {
    authorize({ action: `states:${operation}`, resource: executionArn });
    if (executionArn.includes(':express:'))
      throw new AwsError('InvalidArn', `${operation} takes no Express execution.`);
    const execution = executions.find(executionArn);
    if (!execution) throw new AwsError('ExecutionDoesNotExist', `Execution Does Not Exist: '${executionArn}'`);
    return execution;
  }

  return (call) => {
    switch (call.operation) {
      case 'StartExecution': {
        const { executionArn, startDate } = start(call);
        return { executionArn, startDate };
      }
      case 'DescribeExecution':
        return find(call, parseInput(describeInput, call.input).executionArn);
      case 'StopExecution': {
        const { executionArn, error, cause } = parseInput(stopInput, call.input);
        return { stopDate: executions.abort(find(call, executionArn), { error, cause }).stopDate };
      }
      default:
        throw unknownOperation(call.operation);
    }
  };
}
