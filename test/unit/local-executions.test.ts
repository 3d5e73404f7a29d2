import { randomUUID } from 'node:crypto';
import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DescribeExecutionCommand, StartExecutionCommand, StopExecutionCommand } from '@aws-sdk/client-sfn';
import { afterAll, describe, expect, it } from 'vitest';
import { unplanned } from '../../shared/model/progress.ts';
import { functionIn } from '../support/assembly.ts';
import { localNames } from '../support/aws.ts';
import { temporaryFolder } from '../support/davit.ts';
import { scriptedStack } from '../support/scripted-stack.ts';

const scripted = scriptedStack(temporaryFolder(), (template) => {
  functionIn(template, 'update').Properties.Timeout = 2;
});
let stack = await scripted.start();
afterAll(() => stack.stop());

const { machines } = localNames();
const patiently = { timeout: 20_000 };

async function begin(script, { flow = 'create-then-poll', name = randomUUID() } = {}) {
  const input = JSON.stringify({ ...unplanned({ operation: name }), script });
  const start = new StartExecutionCommand({ stateMachineArn: machines[flow], name, input });
  const { executionArn } = await stack.sfn.send(start);
  const described = () => stack.sfn.send(new DescribeExecutionCommand({ executionArn }));
  const steps = () => scripted.invocations(name).map((invocation) => invocation.name);
  return {
    name,
    executionArn,
    described,
    steps,
    reaches: (step: string) => expect.poll(steps, patiently).toContain(step),
    async ended() {
      await expect.poll(async () => (await described()).status, patiently).not.toBe('RUNNING');
      return { ...(await described()), steps: steps(), crash: scripted.invocations(name).at(-1).event.crash };
    },
  };
}

const run = async (script, options?) => (await begin(script, options)).ended();

async function restart(meanwhile = () => {}) {
  await stack.stop();
  meanwhile();
  stack = await scripted.start();
}

describe('an execution', () => {
  it('does what each step reports as left, through a Wait if asked', async () => {
    const read = [{ left: ['notReady'], wait: 1 }, {}];
    const { status, steps } = await run({ plan: [{ left: ['toCreate'] }], create: [{ left: ['notReady'] }], read });
    expect({ status, steps }).toEqual({ status: 'SUCCEEDED', steps: ['plan', 'create', 'read', 'read', 'finish'] });
  });

  it('fails when Finish says that the operation did', async () => {
    expect(await run({ finish: [{ outcome: 'failed' }] })).toMatchObject({
      status: 'FAILED',
      error: 'OperationFailed',
    });
  });

  it.each(['throw', 'exit', 'hang'])('retries a step whose first act is to %s', async (act) => {
    const ended = await run({ plan: [{ left: ['toUpdate'] }], update: [act, {}] });
    expect(ended).toMatchObject({ steps: ['plan', 'update', 'update', 'finish'], crash: undefined });
  });

  it("takes a step that keeps crashing to Finish, with the cause in Lambda's form", async () => {
    const { steps, crash } = await run({ plan: ['throw'] });
    expect(steps).toEqual(['plan', 'plan', 'plan', 'plan', 'finish']);
    expect([crash.Error, JSON.parse(crash.Cause).errorMessage]).toEqual(['RangeError', 'plan gave up']);
  });

  it('deletes what is replaced, then creates, then updates, whatever order they are reported in', async () => {
    const { steps } = await run({
      plan: [{ left: ['toUpdate', 'toCreate', 'toDeleteReplaced'] }],
      delete: [{ left: ['toUpdate', 'toCreate'] }],
      create: [{ left: ['toUpdate'] }],
    });
    expect(steps).toEqual(['plan', 'delete', 'create', 'update', 'finish']);
  });

  it('plans again when Finish starts a rollback', async () => {
    const ended = await run({ finish: [{ outcome: 'rolling back', planned: false }, { outcome: 'failed' }] });
    expect(ended).toMatchObject({ status: 'FAILED', steps: ['plan', 'finish', 'plan', 'finish'] });
  });

  it('carries up to 256 KiB, and beyond that fails with no retry and no Catch', async () => {
    const carrying = (bytes: number) => run({ plan: [{ bytes }] });
    expect((await carrying(255 * 1024)).status).toBe('SUCCEEDED');
    expect(await carrying(256 * 1024)).toMatchObject({ error: 'States.DataLimitExceeded', steps: ['plan'] });
    await expect(begin('é'.repeat(128 * 1024))).rejects.toMatchObject({ name: 'ValidationException' });
  });

  it('can be started again only while it runs, and only with the same input', async () => {
    const script = { plan: [{ planned: false, wait: 600 }] };
    const { name, executionArn } = await begin(script);
    const exists = { name: 'ExecutionAlreadyExists' };
    expect((await begin(script, { name })).executionArn).toBe(executionArn);
    await expect(begin({}, { name })).rejects.toMatchObject(exists);
    await stack.sfn.send(new StopExecutionCommand({ executionArn }));
    await expect(begin(script, { name })).rejects.toMatchObject(exists);
  });

  it('cannot have a name that AWS would refuse', async () => {
    await expect(begin({}, { name: 'a/b' })).rejects.toMatchObject({ name: 'InvalidName' });
  });
});

describe('after a restart', () => {
  it('an execution goes on from the step that it was in or waiting after, unless it was stopped', async () => {
    const working = await begin({ plan: [{ left: ['toCreate'] }], create: ['hang', {}] });
    const waits = { plan: [{ left: ['notReady'] }], read: [{ left: ['notReady'], wait: 600 }, {}] };
    const [waiting, stopped] = [await begin(waits), await begin(waits)];
    await Promise.all([working.reaches('create'), waiting.reaches('read'), stopped.reaches('read')]);
    await stack.sfn.send(new StopExecutionCommand({ executionArn: stopped.executionArn }));
    await restart();

    expect(await working.ended()).toMatchObject({ status: 'SUCCEEDED', steps: ['plan', 'create', 'create', 'finish'] });
    expect(await waiting.ended()).toMatchObject({ status: 'SUCCEEDED', steps: ['plan', 'read', 'read', 'finish'] });
    expect(await stopped.ended()).toMatchObject({ status: 'ABORTED', steps: ['plan', 'read'] });
  });

  it('a damaged execution is forgotten, and so is one that closed over 30 days ago', async () => {
    const [old, damaged] = [await begin({}), await begin({ plan: ['hang'] })];
    await old.ended();
    const filesIn = (name: string) => {
      const folder = join(scripted.dataDir, 'executions', name);
      return readdirSync(folder).map((file) => join(folder, file));
    };
    await restart(() => {
      for (const file of filesIn('running')) writeFileSync(file, '{"execu');
      for (const file of filesIn('closed')) utimesSync(file, 0, Date.now() / 1000 - 31 * 24 * 3600);
    });

    await expect.poll(() => filesIn('closed'), patiently).toEqual([]);
    for (const { described } of [old, damaged]) {
      await expect(described()).rejects.toMatchObject({ name: 'ExecutionDoesNotExist' });
    }
    expect(scripted.logged).toContainEqual(expect.stringContaining('is damaged'));
  });
});
