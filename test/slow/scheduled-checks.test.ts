// The scheduled check runs on an Express workflow, which cannot be described. The sweep has to judge it by its age.
import { DescribeExecutionCommand } from '@aws-sdk/client-sfn';
import { expect, it } from 'vitest';
import { accept } from '../../shared/engine/requests/submit.ts';
import { rescue } from '../../shared/engine/sweep/rescue.ts';
import { unplanned } from '../../shared/model/progress.ts';
import { busOf } from '../support/bus.ts';
import { connectionTo, manifest, ownDavitOnSharedCluster } from '../support/davit.ts';
import { engineOn } from '../support/engine.ts';
import { configMap } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const { cluster, davit } = await ownDavitOnSharedCluster();
const connections = { kubernetes: connectionTo(cluster) };
const bus = busOf({ aws: davit.stack.aws, dataDir: davit.dataDir });
await succeeds(davit.apply('checked', manifest([configMap('a')], { namespace: await cluster.namespace() })));
const engine = engineOn(davit.stack, connections);

/** A scheduled check whose execution was lost. */
async function droppedCheck(): Promise<string> {
  const policy = { whenBusy: 'refuse', whenGuarded: 'refuse' };
  const command = { kind: 'refresh', action: 'refresh' };
  return (await accept(engine, { name: 'checked', command, caller: 'schedule', policy, scheduled: true })).value.id;
}

/** The machines that a sweep starts for the operation, this many seconds from now. */
async function startedAfter(seconds: number, id: string): Promise<string[]> {
  const [later, started] = [engineOn(davit.stack, connections, seconds * 1000), []];
  await rescue({ ...later, flows: { ...later.flows, start: async (flow) => void started.push(flow) } }, id);
  return started;
}

it("runs on the Express workflow, and a person's refresh on the Standard one", async () => {
  await engine.store.rounds.change('drift', () => ({ startedAt: 0 }));
  await bus.deliver('sweep', {});
  const [check] = (await davit.request('GET', '/v1/resources/checked/operations')).body.items;
  expect(await davit.follow(check)).toMatchObject({ scheduled: true, message: 'No drift' });
  expect(check.execution).toContain(':express:');
  const { execution: executionArn } = await succeeds(davit.refresh('checked'));
  expect((await engine.sfn.send(new DescribeExecutionCommand({ executionArn }))).executionArn).toBe(executionArn);
});

it('moves to the Standard workflow once an Express execution must have ended, and not before', async () => {
  const id = await droppedCheck();
  await engine.step(unplanned({ operation: id }));
  expect(await startedAfter(300, id)).toEqual([]);
  expect(await startedAfter(600, id)).toEqual(['inspect']);
  // That start was lost too, and from here on the sweep can see so.
  expect(await startedAfter(0, id)).toEqual(['inspect']);
});

it('moves there at the next sweep if it never began, and then ends', async () => {
  const id = await droppedCheck();
  await bus.deliver('sweep', { source: 'aws.states', detail: { input: JSON.stringify({ operation: id }) } });
  const ended = await davit.follow({ id, version: 'none' });
  expect(ended).toMatchObject({ status: 'succeeded', execution: expect.stringContaining(':execution:') });
});
