import { DescribeExecutionCommand, paginateGetExecutionHistory, SFNClient } from '@aws-sdk/client-sfn';
import { afterAll, expect, it } from 'vitest';
import { editedAssembly, functionIn } from '../support/assembly.ts';
import { clientsFor } from '../support/aws.ts';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { startMoto } from '../support/moto.ts';
import { deployMachines } from '../support/moto-machines.ts';
import { configMap, paths } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

const cluster = sharedCluster();
const namespace = await cluster.namespace();
const moto = await startMoto();
afterAll(moto.stop);
const sfn = new SFNClient(moto.config);

const assembly = editedAssembly(temporaryFolder(), (template) => {
  moto.serve(template, 'SFN');
  // Update then crashes, every time.
  functionIn(template, 'update').Properties.Environment.Variables.DAVIT_TABLE = 'missing';
});
const davit = await startDavit({ assembly, connections: { kubernetes: connectionTo(cluster) }, log: () => {} });
afterAll(davit.stop);
await deployMachines(moto, davit.stack);

async function historyOf({ execution: executionArn }) {
  const events = [];
  for await (const page of paginateGetExecutionHistory({ client: sfn }, { executionArn })) events.push(...page.events);
  return events;
}

/** The states that moto's engine entered, leaving out the choices. */
async function statesOf(operation): Promise<string[]> {
  const entered = (await historyOf(operation)).filter(({ type }) => /^(?!Choice).*StateEntered$/.test(type));
  return entered.map((event) => event.stateEnteredEventDetails.name);
}

async function expectEnd(operation, status: string, states: RegExp): Promise<void> {
  const describe = new DescribeExecutionCommand({ executionArn: operation.execution });
  await expect.poll(async () => (await sfn.send(describe)).status).toBe(status);
  expect((await statesOf(operation)).join(', ')).toMatch(states);
  await expect(clientsFor(davit.stack.aws).sfn.send(describe)).rejects.toMatchObject({ name: 'ExecutionDoesNotExist' });
}

const waitsIn = (operation, state: string) => expect.poll(() => statesOf(operation)).toContain(state);

it('applies through a Wait loop, and deletes through another', async () => {
  const path = `/api/v1/namespaces/${namespace}/services/web`;
  const metadata = { name: 'web', annotations: { 'davit/sandbox': 'manual' } };
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata,
    spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
  };
  const apply = await davit.begin('web', manifest([service], { namespace }));
  await waitsIn(apply, 'Wait Until Ready');
  await cluster.patch(`${path}/status`, { status: { loadBalancer: { ingress: [{ hostname: 'web.invalid' }] } } });
  await succeeds(davit.follow(apply));
  await expectEnd(apply, 'SUCCEEDED', /^Plan, Create, Read, (Wait Until Ready, Read, )+Finish, Succeeded$/);

  await cluster.patch(path, { metadata: { finalizers: ['example.com/hold'] } });
  const { body: deletion } = await davit.request('DELETE', '/v1/resources/web');
  await waitsIn(deletion, 'Wait Until Gone');
  await cluster.patch(path, { metadata: { finalizers: null } });
  await succeeds(davit.follow(deletion));
  await expectEnd(deletion, 'SUCCEEDED', /^Plan, Delete, Read, (Wait Until Gone, Read, )+Finish, Succeeded$/);
  expect([await cluster.get(path), await davit.get('web')]).toEqual([undefined, undefined]);
});

it('plans', async () => {
  const plan = await succeeds(davit.plan('planned', manifest([configMap('planned')], { namespace })));
  expect(Object.values(actionsOf(plan))).toEqual(['create']);
  await expectEnd(plan, 'SUCCEEDED', /^Plan, Finish, Succeeded$/);
});

it('fails by way of Finish when the cluster refuses an object', async () => {
  const operation = await davit.apply('bad', manifest([configMap('bad', { 'no key': 'a' })], { namespace }));
  expect(await fails(operation, 'InvalidRequest')).toContain('no key');
  await expectEnd(operation, 'FAILED', /^Plan, Finish, Failed$/);
});

it('retries a step that crashes, catches it, and frees the lock', async () => {
  const declaring = (key: string) => manifest([configMap('crash', { key })], { namespace });
  await succeeds(davit.apply('crash', declaring('old')));
  const operation = await davit.apply('crash', declaring('new'));
  await fails(operation, 'InternalFailure');
  await expectEnd(operation, 'FAILED', /^Plan, Update, Finish, Failed$/);
  expect((await historyOf(operation)).filter(({ type }) => type === 'LambdaFunctionFailed')).toHaveLength(4);

  await succeeds(davit.delete('crash'));
  expect(await cluster.get(paths.configMap(namespace, 'crash'))).toBeUndefined();
});
