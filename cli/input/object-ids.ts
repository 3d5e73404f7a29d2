import { DavitError } from '../../shared/model/errors.ts';
import { fitsGroup, parseKubectlName } from '../../shared/providers/kubernetes/kubectl-name.ts';

/** The short names of the built-in kinds. Those of custom resources are known only to the cluster. */
const kindsByShortName = new Map(
  Object.entries({
    cj: 'CronJob',
    cm: 'ConfigMap',
    crd: 'CustomResourceDefinition',
    crds: 'CustomResourceDefinition',
    csr: 'CertificateSigningRequest',
    deploy: 'Deployment',
    ds: 'DaemonSet',
    ep: 'Endpoints',
    ev: 'Event',
    hpa: 'HorizontalPodAutoscaler',
    ing: 'Ingress',
    ip: 'IPAddress',
    limits: 'LimitRange',
    netpol: 'NetworkPolicy',
    no: 'Node',
    ns: 'Namespace',
    pc: 'PriorityClass',
    pdb: 'PodDisruptionBudget',
    po: 'Pod',
    pv: 'PersistentVolume',
    pvc: 'PersistentVolumeClaim',
    quota: 'ResourceQuota',
    rc: 'ReplicationController',
    rs: 'ReplicaSet',
    sa: 'ServiceAccount',
    sc: 'StorageClass',
    sts: 'StatefulSet',
    svc: 'Service',
    vac: 'VolumeAttributesClass',
  }),
);

/** An ID holds no plural, so each regular one is accepted: `pods`, `ingresses`, `networkpolicies`. */
function fitsKind(resource: string, kind: string): boolean {
  const singular = kind.toLowerCase();
  const spellings = [singular, `${singular}s`, `${singular}es`, singular.replace(/y$/, 'ies')];
  return spellings.includes(resource) || kindsByShortName.get(resource) === kind;
}

/**
 * The provider ID among `ids` that `text` names, as that ID or as kubectl's `deployment/web`. Undefined if none fits.
 * Throws if several do.
 */
export function findObjectId(text: string, ids: string[]): string | undefined {
  if (ids.includes(text)) return text;
  const wanted = parseKubectlName(text);
  if (!wanted) return undefined;

  const fitting = [...new Set(ids)].filter((id) => {
    const [group = '', kind = '', _namespace, name] = id.split('/');
    return name === wanted.name && fitsKind(wanted.resource, kind) && fitsGroup(wanted, group === '_' ? '' : group);
  });
  if (fitting.length <= 1) return fitting[0];
  const cause = `${JSON.stringify(text)} fits ${fitting.length} objects: ${fitting.join(', ')}.`;
  throw new DavitError('InvalidRequest', `${cause} Give one of these IDs.`);
}
