import { StopExecutionCommand } from '@aws-sdk/client-sfn';
import { afterAll, describe, expect, test } from 'vitest';
import { replyToStack } from '../../functions/custom-resource/answer.ts';
import { receiveRequest } from '../../functions/custom-resource/receive.ts';
import { resourceName } from '../../shared/custom-resource/name.ts';
import { rescue } from '../../shared/engine/sweep/rescue.ts';
import { editedAssembly, policyOf, resourcesOf } from '../support/assembly.ts';
import { clientsFor } from '../support/aws.ts';
import { busOf } from '../support/bus.ts';
import { cloudFormationFor, custom } from '../support/cloudformation/stack.ts';
import { connectionTo, manifest, sharedCluster, temporaryFolder } from '../support/davit.ts';
import { engineOn } from '../support/engine.ts';
import { configMap, paths } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';
import { davitInSimulatedTime } from '../support/simulated-time.ts';

const cluster = sharedCluster();
const folder = temporaryFolder();
const relay = await startRelay(cluster, `${folder}/kubeconfig`);
afterAll(relay.close);
const connections = { kubernetes: connectionTo(relay) };
// The tests fire the schedule themselves. Update crashes for want of a grant, and Finish can publish nothing.
const assembly = editedAssembly(folder, (template) => {
  const schedule = resourcesOf(template, 'AWS::Events::Rule').find(({ Properties }) => Properties.ScheduleExpression);
  schedule.Properties.ScheduleExpression = 'rate(99 minutes)';
  for (const [name, action] of [
    ['update', 'dynamodb:PutItem'],
    ['finish', 'events:PutEvents'],
  ]) {
    const policy = policyOf(template, name);
    policy.Statement = policy.Statement.filter(({ Action }) => Action !== action);
  }
});
const davit = await davitInSimulatedTime(connections, { assembly, driftCheckMinutes: 600, log: () => {} });
const { aws } = davit.stack;
const stackNamed = await cloudFormationFor(davit.stack);
const bus = busOf({ aws, dataDir: davit.dataDir });

const history = async (name: string) => (await davit.request('GET', `/v1/resources/${name}/operations`)).body.items;
const holding = (Namespace: string, value: string) =>
  custom({ Manifest: manifest([configMap('a', { key: value })]).properties.manifest, Namespace });

function minutesLater(minutes: number) {
  davit.skip(minutes * 60);
  return bus.deliver('sweep', { source: 'aws.events', 'detail-type': 'Scheduled Event', detail: {} });
}

describe('a stack is answered', () => {
  test('when a step keeps crashing, and the event that Finish could not publish follows once', async () => {
    const [stack, namespace] = [stackNamed('crashing'), await cluster.namespace()];
    await stack.deploy({ Resources: { App: holding(namespace, 'old') } });
    const { requests, responses } = await stack.deploy({ Resources: { App: holding(namespace, 'new') } });
    expect(requests).toEqual(['Update App FAILED', 'Update App SUCCESS']);
    expect(responses[0].Reason).toMatch(/^InternalFailure: A step kept failing with AccessDeniedException/);

    await bus.results(stack.get('App'), 3);
    await minutesLater(1);
    expect(
      bus
        .about(stack.get('App'))
        .map(({ status }) => status)
        .sort(),
    ).toEqual(['failed', 'succeeded', 'succeeded']);
    await stack.delete();
  });

  test('by the entrance itself when the table is out of reach', async () => {
    const { event, answer } = stackNamed('tableless').prepare('Create', 'App', holding('default', 'v'));
    await receiveRequest(engineOn({ aws: { ...aws, secretAccessKey: 'wrong' } }, connections), event);
    expect((await answer).Reason).toMatch(
      /^InternalFailure: Davit could not take the request \(InvalidSignatureException\)/,
    );
  });

  test('when its execution was never started', async () => {
    const { event, answer } = stackNamed('unstarted').prepare('Create', 'App', holding(await cluster.namespace(), 'v'));
    await receiveRequest(engineOn({ aws }, connections), event);
    await minutesLater(1);
    expect((await answer).Status).toBe('SUCCESS');
  });

  /** A Create whose write hangs until it is let go. */
  async function hanging(name: string) {
    const [stack, namespace] = [stackNamed(name), await cluster.namespace()];
    const create = stack.prepare('Create', 'App', holding(namespace, 'v'));
    const letGo = await new Promise((reached) => {
      relay.meddle = ({ writes }) => writes && new Promise(reached);
      create.send();
    });
    relay.meddle = () => undefined;
    const [operation] = await history(resourceName(stack.id, 'App'));
    return { stack, namespace, create, operation, letGo };
  }

  test('by the sweep when its execution runs past the deadline', async () => {
    const { create, operation, letGo } = await hanging('overdue');
    const engine = engineOn({ aws }, connections, 3500_000);
    await rescue({ ...engine, notifier: { reply: replyToStack(engine) } }, operation.id);
    expect((await create.answer).Reason).toMatch(/^NotStabilized: Timed out/);
    letGo();
    await fails(davit.follow(operation), 'NotStabilized');
  });

  test('at once when its execution is aborted, and the Delete waits until no function can still write', async () => {
    const { stack, namespace, create, operation, letGo } = await hanging('aborted');
    await clientsFor(aws).sfn.send(new StopExecutionCommand({ executionArn: operation.execution }));
    const { Status, PhysicalResourceId } = await create.answer;
    expect([Status, (await davit.get(PhysicalResourceId)).status]).toEqual(['FAILED', 'applying']);
    letGo();
    await expect.poll(async () => (await davit.get(PhysicalResourceId)).objects[0].uid).toEqual(expect.any(String));

    await minutesLater(2);
    const removal = stack.prepare('Delete', 'App', holding(namespace, 'v'), { PhysicalResourceId });
    await removal.send();
    expect([(await removal.answer).Status, await cluster.get(paths.configMap(namespace, 'a'))]).toEqual([
      'SUCCESS',
      undefined,
    ]);
  });
});

test('the scheduled check reports drift, corrects it or lets it be, as each resource says', async () => {
  const namespace = await cluster.namespace();
  const policies = { unset: undefined, off: 'off', corrected: 'correct', failed: 'correct', steady: 'correct' };
  const resource = (name: string, value = 'v') =>
    manifest([configMap(name, { key: value })], { namespace, drift: policies[name] });
  for (const name of Object.keys(policies)) await succeeds(davit.apply(name, resource(name)));
  await fails(davit.apply('failed', resource('failed', 'new')), 'InternalFailure');
  for (const name of ['unset', 'off', 'corrected', 'failed']) await cluster.delete(paths.configMap(namespace, name));
  const scheduled = async (name: string) => (await history(name)).filter(({ caller }) => caller === 'schedule');
  const told = (name: string) => bus.about(name).flatMap(({ caller, type }) => (caller === 'schedule' ? type : []));

  await minutesLater(1);
  expect(await scheduled('unset')).toEqual([]);
  await minutesLater(600);
  for (const name of ['unset', 'corrected', 'failed', 'steady'])
    await succeeds(davit.follow((await scheduled(name))[0]));
  // An Express execution announces no failure, so what Finish could not publish waits for the next sweep.
  await minutesLater(1);
  await expect
    .poll(() => ['unset', 'corrected', 'failed'].map(told))
    .toEqual([['Drift Detected'], ['Drift Detected', 'Operation Succeeded'], ['Drift Detected']]);
  await expect.poll(() => scheduled('steady')).toMatchObject([{ message: 'No drift' }]);
  const drift = bus.about('failed').find(({ type }) => type === 'Drift Detected');
  expect(drift.correct).toBe(false);
  expect(drift.changes).toEqual([{ id: `_/ConfigMap/${namespace}/failed`, action: 'create', fields: [] }]);
  await bus.deliver('sweep', { source: 'davit', 'detail-type': 'Drift Detected', detail: drift });
  await minutesLater(1);

  const actions = async (name: string) => (await scheduled(name)).map(({ action }) => action).join();
  expect(await Promise.all(Object.keys(policies).map(actions))).toEqual([
    'refresh',
    '',
    'apply,refresh',
    'refresh',
    'refresh',
  ]);
  const live = (await cluster.get(paths.configMap(namespace))).items.map(({ metadata }) => metadata.name);
  expect(live.filter((name) => name in policies)).toEqual(['corrected', 'steady']);
  expect([told('steady'), (await davit.get('unset')).drift.objects]).toEqual([[], 1]);
});
