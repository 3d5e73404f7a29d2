import type { Desired, Mismatch, NotYet, Replan, StoredReference } from '../../../model/remote-object.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { definitionKind } from '../api/definitions.ts';
import { missingPrerequisite } from '../api/prerequisites.ts';
import { refusal } from '../api/status.ts';
import { createOnly, marked, Writes } from '../api/writes.ts';
import type { Declared } from '../expand.ts';
import { valueAt } from '../fields/paths.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { kindOf } from '../object-id.ts';

/** The object after a write. */
export interface Applied {
  state: 'applied';
  live: LiveObject;
}

export const unserved = ({ apiVersion, kind }: KubeObject): NotYet => ({
  state: 'not-yet',
  reason: `the cluster has no ${kind} in ${apiVersion} yet; its CRD may be missing`,
});

export async function create(
  cluster: Cluster,
  { id, body: { object, definedBy } }: Desired<Declared>,
  { mark }: StoredReference,
): Promise<Applied | NotYet | Mismatch | Replan> {
  const served = await cluster.discovery.exact(object.apiVersion, object.kind);
  if (!served) return unserved(object);
  if (served.namespaced !== (object.metadata.namespace !== undefined)) {
    cluster.discovery.forget();
    return definedBy ? unserved(object) : { state: 'replan' };
  }
  const account = await missingAccount(cluster, object);
  if (account) return { state: 'not-yet', reason: `the service account ${account} does not exist yet` };

  // A CRD can be a megabyte, and its metadata has all that Davit records of it.
  const form = kindOf(object) === definitionKind ? 'metadata' : 'whole';
  const answer = await new Writes(cluster, served, 'real', form).apply(marked(object, mark, createOnly));
  if (answer.ok)
    return {
      state: 'applied',
      live: { ...answer.body, apiVersion: object.apiVersion, kind: object.kind } as LiveObject,
    };
  if (answer.status === 409) return { state: 'mismatch' };
  const reason = missingPrerequisite(answer);
  if (reason) return { state: 'not-yet', reason };
  throw refusal(id, answer);
}

/** The server accepts a token Secret for an account that does not exist, and a controller then deletes it at once. */
async function missingAccount(cluster: Cluster, object: KubeObject): Promise<string | undefined> {
  if (kindOf(object) !== '_/Secret' || object.type !== 'kubernetes.io/service-account-token') return undefined;
  const name = valueAt(object, ['metadata', 'annotations', 'kubernetes.io/service-account.name']);
  if (typeof name !== 'string' || !/^[a-z\d][a-z\d.-]*$/.test(name)) return undefined;
  const account = { group: '', kind: 'ServiceAccount', namespace: object.metadata.namespace ?? '', name };
  return (await cluster.get(account, 'metadata')) ? undefined : name;
}
