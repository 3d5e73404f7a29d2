import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { paginateScan } from '@aws-sdk/client-dynamodb';
import { DescribeExecutionCommand } from '@aws-sdk/client-sfn';
import { finishStep } from '../../shared/engine/finish/finish.ts';
import { planStep } from '../../shared/engine/plan/plan.ts';
import { accept } from '../../shared/engine/requests/submit.ts';
import { createStep } from '../../shared/engine/run/create.ts';
import { deleteStep } from '../../shared/engine/run/delete.ts';
import { readStep } from '../../shared/engine/run/read.ts';
import { updateStep } from '../../shared/engine/run/update.ts';
import { runStep } from '../../shared/engine/step/step.ts';
import { resourceTypes } from '../../shared/resource-types.ts';
import { Store } from '../../shared/store/store.ts';
import { clientsFor, localNames } from './aws.ts';
import { stepFor } from './machines.ts';

const steps = { plan: planStep, create: createStep, read: readStep, update: updateStep, delete: deleteStep };

/** The engine in this process, on a running stack's table, with its clock moved. It never starts an execution. */
export function engineOn({ aws }, connections, shiftMs = 0) {
  const { dynamodb, kms, sfn } = clientsFor(aws);
  const { table, key, machines } = localNames();
  const now = () => Date.now() + shiftMs;
  const services = {
    store: new Store({ dynamodb, table, kms, key, now }),
    clock: { now, sleep },
    types: resourceTypes,
    connections,
    credential: ({ file }) => readFile(file, 'utf8'),
    notifier: { publish: async () => {}, reply: async () => undefined },
    flows: {
      arn: (flow, id) =>
        `${machines[flow].replace(':stateMachine:', flow === 'check' ? ':express:' : ':execution:')}:${id.split('.').at(-1)}`,
      start: async () => {},
      async describe(executionArn) {
        try {
          const { status, stopDate } = await sfn.send(new DescribeExecutionCommand({ executionArn }));
          return stopDate ? { state: 'closed', status, at: stopDate.getTime() } : { state: 'running' };
        } catch (error) {
          if (error.name === 'ExecutionDoesNotExist') return { state: 'missing' };
          throw error;
        }
      },
    },
  };

  return {
    ...services,
    sfn,
    /** Accepts an apply of `body`, or without one a delete, and gives the operation's record. */
    async accept(name: string, body?) {
      const command = body
        ? { kind: 'declare', action: 'apply', body, keepOptions: false }
        : { kind: 'remove', action: 'delete', retain: false, options: {} };
      return (
        await accept(services, { name, command, caller: 'test', policy: { whenBusy: 'refuse', whenGuarded: 'refuse' } })
      ).value;
    },
    /** Runs the step that the synthesized machine of an apply picks for this progress. */
    step(progress) {
      const name = stepFor('CreateThenPoll', progress);
      return name === 'finish'
        ? finishStep(services, progress)
        : runStep(steps[name], services, progress, AbortSignal.timeout(60_000));
    },
    /** Every item whose partition key starts like this. */
    async items(prefix = '') {
      const items = [];
      for await (const page of paginateScan({ client: dynamodb }, { TableName: table })) items.push(...page.Items);
      return items.filter(({ pk }) => pk.S.startsWith(prefix));
    },
  };
}
