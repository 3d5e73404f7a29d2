// The sandbox has no default storage class. Most charts count on one, so the stand-in makes volumes as one would.
import type { V1PersistentVolume, V1PersistentVolumeClaim, V1Pod } from '@kubernetes/client-node';
import type { AxiosRequestConfig } from 'axios';

const provisionerKey = 'pv.kubernetes.io/provisioned-by';
const provisioner = 'sandbox.invalid';

export function claimUrlsOf({ metadata, spec }: V1Pod): string[] {
  return (spec?.volumes ?? []).flatMap(({ persistentVolumeClaim: claim }) =>
    claim
      ? `/api/v1/namespaces/${metadata?.namespace}/persistentvolumeclaims/${encodeURIComponent(claim.claimName)}`
      : [],
  );
}

/** Makes a volume for a claim that names neither a class nor a volume. The controller manager then binds the two. */
export function volumeCreation({ metadata, spec }: V1PersistentVolumeClaim): AxiosRequestConfig | undefined {
  if (!spec || spec.storageClassName !== undefined || spec.volumeName || spec.selector) return undefined;
  const { namespace, name, uid } = metadata ?? {};
  const data: V1PersistentVolume = {
    metadata: { name: `pvc-${uid}`, annotations: { [provisionerKey]: provisioner } },
    spec: {
      accessModes: spec.accessModes,
      volumeMode: spec.volumeMode,
      capacity: spec.resources?.requests,
      claimRef: { namespace, name, uid },
      csi: { driver: provisioner, volumeHandle: `pvc-${uid}` },
      persistentVolumeReclaimPolicy: 'Delete',
    },
  };
  return { method: 'POST', url: '/api/v1/persistentvolumes', params: { fieldManager: 'sandbox-stand-in' }, data };
}

/** Deletes a volume of the stand-in's once its claim is gone. */
export function volumeDeletion({ metadata, spec, status }: V1PersistentVolume): AxiosRequestConfig | undefined {
  const isOurs = metadata?.annotations?.[provisionerKey] === provisioner;
  const goes = status?.phase === 'Released' && spec?.persistentVolumeReclaimPolicy === 'Delete';
  if (!isOurs || !goes || metadata.deletionTimestamp) return undefined;
  return { method: 'DELETE', url: `/api/v1/persistentvolumes/${metadata.name}` };
}
