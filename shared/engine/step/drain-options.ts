import type { Drain, Draining } from '../../model/drain.ts';
import { connectionNamed } from '../catalog.ts';
import type { Session } from './session.ts';

const ofKubernetes = { provider: { name: 'kubernetes' } };

/** Undefined if the type has no Nodes, or the option `drain` is off. */
export const drainingOf = ({ type, operation }: Session): Draining | undefined =>
  operation.request.options.drain === 'off' ? undefined : type.draining;

/** Throws if `drainConnection` names a connection that is unknown, or that the resource may not use. */
export function drainOptions({ operation, services, name: resource }: Session): Pick<Drain, 'required' | 'connection'> {
  const { drain, drainConnection: name } = operation.request.options;
  const required = drain === 'required';
  if (!name) return { required };
  const settings = connectionNamed(services, name, ofKubernetes, resource, 'options.drainConnection');
  return { required, connection: { name, settings } };
}
