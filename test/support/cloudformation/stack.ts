// CloudFormation's side of the custom resource protocol, from its documented and reported life cycle.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { InvokeCommand } from '@aws-sdk/client-lambda';
import { clientsFor } from '../aws.ts';
import { responseBucket } from './bucket.ts';
import { inOrder, resolved } from './template.ts';

/** Stands for any other resource of a stack, whose creation fails. */
export const failingResource = { Type: 'AWS::CloudFormation::WaitCondition' };

export const custom = (Properties) => ({
  Type: 'Custom::DavitResource',
  Properties: { ServiceToken: { 'Fn::ImportValue': 'DavitServiceToken' }, ...Properties },
});

/** For a test file's top level. Gives a function that makes a stack, with nothing in it yet. */
export async function cloudFormationFor({ aws }) {
  const { lambda } = clientsFor(aws);
  const sign = await responseBucket();
  const invoke = (event) =>
    lambda.send(
      new InvokeCommand({ FunctionName: aws.serviceToken, InvocationType: 'Event', Payload: JSON.stringify(event) }),
    );

  return function stackNamed(name: string, parameters = {}) {
    const StackId = `arn:aws:cloudformation:us-east-1:000000000000:stack/${name}/${randomUUID()}`;
    /** By logical ID, in the order of creation. */
    const live = new Map();
    const types = new Map<string, string>();
    const log = [];

    function lookUp(id: string, attribute?: string) {
      const known = {
        DavitServiceToken: aws.serviceToken,
        'AWS::Region': 'us-east-1',
        'AWS::AccountId': '000000000000',
        'AWS::Partition': 'aws',
        ...parameters,
      };
      const value = attribute ? live.get(id).data[attribute] : (live.get(id)?.physicalId ?? known[id]);
      if (value === undefined) throw new Error(`Vendor response doesn't contain ${attribute ?? id}.`);
      return value;
    }

    /** Makes a request, and neither sends it nor waits. */
    function prepare(RequestType: string, LogicalResourceId: string, fields, signing?) {
      const request = {
        RequestType,
        RequestId: randomUUID(),
        StackId,
        LogicalResourceId,
        ResourceType: types.get(LogicalResourceId) ?? 'Custom::DavitResource',
      };
      const { event, answer } = sign({ ServiceToken: aws.serviceToken, ...request, ...fields }, signing);
      return { event, answer, send: () => invoke(event) };
    }

    async function request(type: string, id: string, properties, more = {}) {
      // IAM's resources have no provider here. They only exist, with their properties, while the stack has them.
      if (types.get(id)?.startsWith('AWS::IAM::')) {
        return { ok: true, physicalId: id, data: { Arn: `arn:aws:iam::000000000000:role/${id}` }, properties };
      }
      const { answer, send } = prepare(type, id, { ResourceProperties: properties, ...more });
      await send();
      const response = await answer;
      log.push({ type, id, ...response });
      return {
        ok: response.Status === 'SUCCESS',
        physicalId: response.PhysicalResourceId,
        data: response.Data ?? {},
        properties,
      };
    }

    const remove = async (id: string, { physicalId, properties }) =>
      (await request('Delete', id, properties, { PhysicalResourceId: physicalId })).ok;
    const update = (id: string, from, properties) =>
      request('Update', id, properties, {
        PhysicalResourceId: from.physicalId,
        OldResourceProperties: from.properties,
      });

    /** After an update, what cannot be deleted in three attempts is abandoned. */
    async function cleanUp(leftovers) {
      for (const [id, state] of leftovers.toReversed()) {
        for (let attempt = 0; attempt < 3 && !(await remove(id, state)); attempt++);
        if (live.get(id) === state) live.delete(id);
      }
    }

    async function deleteAll() {
      for (const [id, state] of [...live].toReversed()) {
        if (!(await remove(id, state))) return false;
        live.delete(id);
      }
      return true;
    }

    /** Makes each resource as declared, up to the first failure. */
    async function roll(resources): Promise<boolean> {
      for (const id of inOrder(resources)) {
        if (resources[id].Type === failingResource.Type) return false;
        types.set(id, resources[id].Type);
        const [properties, old] = [resolved(resources[id].Properties, lookUp), live.get(id)];
        if (isDeepStrictEqual(old?.properties, properties)) continue;
        live.set(id, old ? await update(id, old, properties) : await request('Create', id, properties));
        if (!live.get(id).ok) return false;
      }
      return true;
    }

    async function rollBack(before): Promise<string> {
      const made = [...live].filter(([id, state]) => before.get(id)?.physicalId !== state.physicalId);
      for (const [id, old] of before) {
        const state = live.get(id);
        if (state === old) continue;
        live.set(id, state.physicalId === old.physicalId ? await update(id, state, old.properties) : old);
        if (!live.get(id).ok) return 'UPDATE_ROLLBACK_FAILED';
      }
      await cleanUp(made);
      return 'UPDATE_ROLLBACK_COMPLETE';
    }

    async function deploy(resources): Promise<string> {
      const before = new Map(live);
      const rolled = await roll(resources);
      if (before.size === 0)
        return rolled ? 'CREATE_COMPLETE' : (await deleteAll()) ? 'ROLLBACK_COMPLETE' : 'ROLLBACK_FAILED';
      if (!rolled) return rollBack(before);
      await cleanUp([...before].filter(([id, old]) => !resources[id] || live.get(id).physicalId !== old.physicalId));
      return 'UPDATE_COMPLETE';
    }

    /** The stack's status, each request as "Type LogicalId STATUS", and the responses. */
    async function outcomeOf(operation: () => Promise<string>) {
      log.length = 0;
      const status = await operation();
      return { status, requests: log.map(({ type, id, Status }) => `${type} ${id} ${Status}`), responses: [...log] };
    }

    return {
      id: StackId,
      deploy: ({ Resources }) => outcomeOf(() => deploy(Resources)),
      delete: () => outcomeOf(async () => ((await deleteAll()) ? 'DELETE_COMPLETE' : 'DELETE_FAILED')),
      get: lookUp,
      /** The properties that each resource has at this moment. */
      current: () => [...live].map(([id, { properties }]) => ({ id, Type: types.get(id), Properties: properties })),
      /** One request outside any deployment, for what CloudFormation does only now and then. */
      prepare: (type: string, id: string, { Properties }, fields = {}, signing = {}) =>
        prepare(type, id, { ResourceProperties: resolved(Properties, lookUp), ...fields }, signing),
    };
  };
}
