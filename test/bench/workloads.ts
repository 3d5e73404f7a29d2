import { dump } from 'js-yaml';
import { corpusText, hasCorpus } from '../support/corpus.ts';

const documents = (count: number, objectOf) =>
  Array.from({ length: count }, (_, index) => dump(objectOf(index))).join('---\n');

export const clusterRoles = (count: number, prefix = 'bench') =>
  documents(count, (index) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: `${prefix}-${index}` },
    rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get', 'list'] }],
  }));

export const configMaps = (count: number, prefix = 'bench') =>
  documents(count, (index) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `${prefix}-${index}`, namespace: 'default' },
    data: { settings: `line ${index} of some settings\n`.repeat(40) },
  }));

/** `most` has the targets for a first apply, an unchanged one and a delete, as ratios to kubectl. */
export function workloads() {
  const roles = clusterRoles(200);
  const own = [
    { name: '200 ClusterRoles', text: roles, most: [1.25, 0.6, 0.06], tofu: true },
    { name: '200 ClusterRoles, distant', text: roles, most: [0.25, 0.07, 0.05], distant: true },
  ];
  if (!hasCorpus('real install bundles')) return own;
  const argo = corpusText('bundles/argo-cd.yaml');
  return [
    ...own,
    { name: 'argo-cd', text: argo, most: [1, 0.2, 0.4], tofu: true },
    { name: 'argo-cd, distant', text: argo, most: [0.55, 0.12, 0.35], distant: true },
    { name: 'kube-prometheus', text: corpusText('bundles/kube-prometheus.yaml'), most: [0.8, 0.15, 0.25] },
  ];
}
