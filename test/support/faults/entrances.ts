import { randomUUID } from 'node:crypto';
import { resourceName } from '../../../shared/custom-resource/name.ts';
import type { Step } from './lives.ts';

const stackOf = (life: string) => `arn:aws:cloudformation:us-east-1:000000000000:stack/${life}/1`;

/** Whether the function took the event. If not, Lambda would try again. */
const taken = (delivery: Promise<void>) =>
  delivery.then(
    () => true,
    () => false,
  );

/** `request` gives a function that sends one and the same request each time, and tells whether it was taken. */
export const entrances = {
  api: {
    nameOf: (life: string) => life,
    request({ davit }, name: string, { body, action, query = {} }: Step) {
      const headers = { 'idempotency-key': randomUUID() };
      const [method, path] = action ? ['POST', `${name}/${action}`] : [body ? 'PUT' : 'DELETE', name];
      const url = `/v1/resources/${path}?${new URLSearchParams(query)}`;
      return async () => {
        const { status, text } = await davit.request(method, url, query.plan ? undefined : body, headers);
        if (status !== 202 && status < 500) throw new Error(`Refused: ${text}`);
        return status === 202;
      };
    },
  },

  bus: {
    nameOf: (life: string) => life,
    request({ deliver }, name: string, { body, action = body ? 'apply' : 'delete', query }: Step) {
      const detail = { action, name, ...body, ...query };
      const event = { id: randomUUID(), source: 'tests', time: new Date(Date.now()).toISOString(), detail };
      return () => taken(deliver('events', event));
    },
  },

  stack: {
    nameOf: (life: string) => resourceName(stackOf(life), 'App'),
    request({ deliver, responseUrl }, name: string, { body }: Step, life: string) {
      const event = {
        RequestType: body ? 'Create' : 'Delete',
        RequestId: randomUUID(),
        StackId: stackOf(life),
        LogicalResourceId: 'App',
        PhysicalResourceId: body ? undefined : name,
        ResourceType: 'Custom::Davit',
        ResponseURL: `${responseUrl}/answer`,
        ResourceProperties: body ? { Manifest: body.properties.manifest, Namespace: body.properties.namespace } : {},
      };
      return () => taken(deliver('cloudformation', event));
    },
  },
};
