// Making and deleting the object of one hook.
import { DavitError } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { NotYet } from '../../../model/remote-object.ts';
import type { Cluster, LiveObject } from '../../kubernetes/api/cluster.ts';
import { definitionKind } from '../../kubernetes/api/definitions.ts';
import type { Served } from '../../kubernetes/api/discovery.ts';
import { missingPrerequisite } from '../../kubernetes/api/prerequisites.ts';
import { refusal } from '../../kubernetes/api/status.ts';
import { createOnly, Writes } from '../../kubernetes/api/writes.ts';
import { valueAt, withValue } from '../../kubernetes/fields/paths.ts';
import type { KubeObject } from '../../kubernetes/manifest/objects.ts';
import { withoutRepeatedItems } from '../../kubernetes/manifest/repeated-items.ts';
import { identityOf, idOf, kindOf } from '../../kubernetes/object-id.ts';
import { type Applied, unserved } from '../../kubernetes/writing/create.ts';
import { deleteObject } from '../../kubernetes/writing/delete.ts';
import type { StoredHook } from '../stored-render.ts';

const runKey = 'davit/hook-run';
const timeToLive = ['spec', 'ttlSecondsAfterFinished'];

/** The attempt that made the object, if Davit made it as a hook. */
export const runOf = ({ metadata }: LiveObject): string | undefined => metadata.annotations?.[runKey];

/** Whether the hook is something that runs, and so is waited for. */
export const isRun = ({ object }: StoredHook): boolean => ['batch/Job', '_/Pod'].includes(kindOf(object));

/** These hold data, or take it along. A hook of such a kind is updated in place, and no policy deletes it. */
const neverDeleted = new Set([definitionKind, '_/Namespace', '_/PersistentVolumeClaim', '_/PersistentVolume']);

/** A hook's CRD may come from an earlier hook, so only now is its scope certain. */
async function located(cluster: Cluster, { object }: StoredHook): Promise<[Served | undefined, KubeObject]> {
  const served = await cluster.discovery.exact(object.apiVersion, object.kind);
  const { namespace: _namespace, ...metadata } = object.metadata;
  return [served, served?.namespaced === false ? { ...object, metadata } : object];
}

export async function readHook(cluster: Cluster, hook: StoredHook): Promise<LiveObject | undefined> {
  const [served, object] = await located(cluster, hook);
  return served && cluster.get(identityOf(object), 'whole', served);
}

/** Makes the hook's object. `old` is what has its name now. */
export async function make(
  cluster: Cluster,
  hook: StoredHook,
  old: LiveObject | undefined,
  attempt: string,
): Promise<Applied | NotYet> {
  const [served, object] = await located(cluster, hook);
  if (!served) return unserved(object);
  // A Job that an earlier attempt left cannot run again, so it goes whatever its policy.
  const replaces = hook.deletePolicies.includes('before-hook-creation') || (isRun(hook) && old && runOf(old));
  const goes = old && ((replaces && !neverDeleted.has(kindOf(object))) || old.metadata.deletionTimestamp);
  const wait = goes && (await remove(cluster, old));
  if (wait) return wait;
  if (old && !goes && isRun(hook)) {
    const cause = `The hook ${idOf(object)} exists already, and its delete policy lacks before-hook-creation.`;
    throw new DavitError('AlreadyExists', `${cause} Delete it, and send the request again.`);
  }

  // A Job's time to live is set once its outcome is saved. A Job that had gone sooner could only be run again.
  const lasting = withoutRepeatedItems(withValue(object, timeToLive, undefined) as KubeObject).object;
  const annotations = { ...(lasting.metadata.annotations as JsonObject), [runKey]: attempt };
  const metadata = { ...lasting.metadata, annotations, ...((!old || goes) && createOnly) };
  const answer = await new Writes(cluster, served, 'real').apply({ ...lasting, metadata });
  if (answer.ok) return { state: 'applied', live: answer.body as LiveObject };
  const reason = answer.status === 409 ? 'an object of that name is still there' : missingPrerequisite(answer);
  if (reason) return { state: 'not-yet', reason };
  throw refusal(`The hook ${idOf(object)}`, answer);
}

/** Deletes the hook's object if it has this policy, and otherwise lets a Job's own time to live begin. */
export async function cleanUp(cluster: Cluster, hook: StoredHook, policy: string): Promise<NotYet | undefined> {
  const deletes = hook.deletePolicies.includes(policy) && !neverDeleted.has(kindOf(hook.object));
  const seconds = valueAt(hook.object, timeToLive);
  const live = (deletes || typeof seconds === 'number') && (await readHook(cluster, hook));
  if (!live || !runOf(live)) return undefined;
  if (deletes) return remove(cluster, live);

  const [served] = await located(cluster, hook);
  const patch = { metadata: { uid: live.metadata.uid }, spec: { ttlSecondsAfterFinished: seconds } };
  const answer = served && (await new Writes(cluster, served, 'real').merge(live, patch));
  if (answer && !answer.ok && answer.status !== 404)
    cluster.warn(refusal(`${idOf(live)} keeps no time to live`, answer).message);
  return undefined;
}

/** Gives a wait until the object is gone. */
async function remove(cluster: Cluster, live: LiveObject): Promise<NotYet | undefined> {
  const { uid, deletionTimestamp } = live.metadata;
  const result = deletionTimestamp
    ? undefined
    : await deleteObject(cluster, { id: idOf(live), uid, mark: '' }, 'remove');
  if (result?.state === 'gone') return undefined;
  return result?.state === 'not-yet' ? result : { state: 'not-yet', reason: 'it is being deleted' };
}
