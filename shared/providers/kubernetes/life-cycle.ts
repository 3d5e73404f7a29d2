import type { JsonObject } from '../../model/json.ts';
import type { Absent, ObjectReference, Status, Written } from '../../model/remote-object.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import type { WaitRule } from '../../model/wait-for.ts';
import type { Cluster, LiveObject } from './api/cluster.ts';
import type { Declared } from './expand.ts';
import { strayFields } from './fields/stray-fields.ts';
import { findByName } from './importing/find-by-name.ts';
import { findDeclared } from './importing/find-declared.ts';
import { parseKubectlName } from './kubectl-name.ts';
import { justCreated, whileUnbound } from './machine-configs/binding.ts';
import { isMachineConfig } from './machine-configs/kind.ts';
import { maskedObject } from './manifest/mask.ts';
import { type Identity, parseId } from './object-id.ts';
import { deletionCheck } from './planning/deletion-check.ts';
import { diff } from './planning/diff.ts';
import { kubernetes } from './provider.ts';
import { absent, presenceOf, read, readMany, readTerminating, versionOf } from './read.ts';
import { jobEnding } from './readiness/job-ending.ts';
import { documentOf, maskedReadiness } from './readiness/masked-status.ts';
import { readinessOf } from './readiness/readiness.ts';
import { type Applied, create } from './writing/create.ts';
import { deleteObject } from './writing/delete.ts';
import { importObject, update } from './writing/update.ts';

export type KubernetesType<Properties> = ResourceType<Properties, Cluster, Declared>;

type Shared =
  | 'provider'
  | 'read'
  | 'readMany'
  | 'readTerminating'
  | 'readiness'
  | 'diff'
  | 'show'
  | 'deletionCheck'
  | 'create'
  | 'update'
  | 'delete';

interface Importing<Properties>
  extends Pick<NonNullable<KubernetesType<Properties>['importing']>, 'identify' | 'declare'> {
  /** The objects that the properties declare, each with the default namespace whatever its kind's scope. */
  identitiesIn?(properties: Properties): Identity[];
}

/**
 * The operations that all Kubernetes types share. The types differ only in how properties become objects, and in their
 * outputs.
 */
export function lifeCycle<Properties>(
  outputsOf: (live: LiveObject) => JsonObject,
  { identitiesIn, ...importing }: Importing<Properties>,
): Pick<KubernetesType<Properties>, Shared | 'importing'> {
  function written<Other extends { state: string }>(
    cluster: Cluster,
    result: Applied | Other,
    declared?: Declared,
  ): Written | Other {
    if (!('live' in result)) return result;
    const { live } = result;
    // The version is reported only if the object now equals the declaration. Someone may have added a field between the
    // read and the write.
    const exact = declared && strayFields(live, { ...declared, foreign: false }).length === 0;
    return {
      state: 'written',
      uid: live.metadata.uid,
      version: exact ? versionOf(live) : undefined,
      outputs: outputsOf({ ...live, status: documentOf(cluster, live).status }),
    };
  }

  async function statusOf(
    cluster: Cluster,
    { id, uid }: ObjectReference,
    waitFor?: WaitRule[],
  ): Promise<Absent | Status> {
    const identity = parseId(id);
    const live = await cluster.get(identity);
    if (!live) return { ...absent, ending: await jobEnding(cluster, identity, uid) };
    const document = documentOf(cluster, live);
    return {
      ...presenceOf(live),
      readiness: maskedReadiness(cluster, live, await readinessOf(cluster, live, waitFor)),
      outputs: outputsOf({ ...live, status: document.status }),
      document,
      // Once a machine config has been read, a refused read is no longer worth waiting out.
      ...(isMachineConfig(identity) && { providerState: {} }),
    };
  }

  return {
    provider: kubernetes,
    read,
    readMany,
    readTerminating,
    readiness: {
      read: (cluster, reference, waitFor) =>
        statusOf(cluster, reference, waitFor).catch((error) => whileUnbound(error, reference)),
    },
    diff,
    show: ({ object }, sensitive) => maskedObject(object, sensitive),
    async create(cluster, desired, reference) {
      const result = written(cluster, await create(cluster, desired, reference), desired.body);
      const awaitsBinding = result.state === 'written' && isMachineConfig(parseId(desired.id));
      return awaitsBinding ? { ...result, providerState: justCreated() } : result;
    },
    update: async (cluster, desired, reference) =>
      written(cluster, await update(cluster, desired, reference), desired.body),
    delete: deleteObject,
    deletionCheck,
    importing: {
      ...importing,
      lookUp: identitiesIn && {
        isName: (text) => parseKubectlName(text) !== undefined,
        byName: findByName,
        byProperties: (cluster, properties) => findDeclared(cluster, identitiesIn(properties)),
      },
      import: async (cluster, desired, reference) => written(cluster, await importObject(cluster, desired, reference)),
    },
  };
}
