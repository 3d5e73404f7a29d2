import { type JsonObject, stringifyJson } from '../../../model/json.ts';
import type { Absent, ObjectReference, Readiness, Status } from '../../../model/remote-object.ts';
import type { Rancher } from '../api/rancher.ts';
import { commonFields, mapNames } from './common-fields.ts';
import { lookUp, markOn, providerStateOf, type Template, unread } from './look-up.ts';

const declarable = [...Object.keys(commonFields), ...mapNames, 'nodeTaints', 'useInternalIpAddress', 'driver'];

export const isTerminating = ({ state }: Template): boolean => state === 'removing';

export const outputsOf = ({ id, driver, state }: Template): JsonObject => ({ id, driver, state });

/** Rancher has no resource version, so this is a digest of the fields. It is keyed, because they include secrets. */
export function versionOf({ access }: Rancher, template: Template): Promise<string> {
  return access.digest(stringifyJson([...declarable, `${template.driver}Config`].map((key) => template[key])));
}

export async function readStatus(rancher: Rancher, reference: ObjectReference): Promise<Absent | Status> {
  const found = await lookUp(rancher, reference);
  if (found.state === 'absent') return found;
  if (found.state === 'unread') {
    const readiness = { state: 'waiting' as const, reason: unread.reason, binding: true };
    return { state: 'present', uid: found.uid, version: 'unread', readiness, outputs: { id: found.uid } };
  }
  const { template } = found;
  return {
    state: 'present',
    uid: template.id,
    mark: markOn(template),
    version: await versionOf(rancher, template),
    terminating: isTerminating(template) ? 'Rancher is removing it' : undefined,
    readiness: readinessOf(template),
    outputs: outputsOf(template),
    providerState: { sent: providerStateOf(reference).sent },
  };
}

/** Reads a template without its readiness and outputs, which a plan does not store. */
export async function read(rancher: Rancher, reference: ObjectReference) {
  const live = await readStatus(rancher, reference);
  if (live.state === 'absent') return live;
  const { readiness: _readiness, outputs: _outputs, providerState: _providerState, ...present } = live;
  return present;
}

/** Rancher's own message is left out, as it may quote a password. */
function readinessOf(template: Template): Readiness {
  const { state, transitioning } = template;
  if (state === 'active') return { state: 'ready' };
  if (state === 'error' || transitioning === 'error') {
    return {
      state: 'failed',
      reason: 'Rancher reports an error, which its page for the template shows',
      binding: true,
    };
  }
  return { state: isTerminating(template) ? 'failed' : 'waiting', reason: `it is ${state}`, binding: true };
}
