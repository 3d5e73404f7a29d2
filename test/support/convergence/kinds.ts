import { podTemplateFrom } from './pods.ts';

// Valid objects of the common kinds, without their metadata. None of them starts a pod.

const selector = { matchLabels: { app: 'web' } };

const strategy = ({ maybe }, other: string, rollingUpdate) =>
  maybe(
    'strategy',
    {},
    { type: other },
    { type: 'RollingUpdate' },
    { rollingUpdate },
    { type: 'RollingUpdate', rollingUpdate },
  );

function jobSpec(choices) {
  const { one, maybe } = choices;
  const onFailure = { rules: [{ action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] }] };
  return {
    parallelism: maybe('parallelism', 2),
    backoffLimit: maybe('backoff', 1),
    ...maybe('completions', { completions: 3 }, { completions: 3, completionMode: 'Indexed' }),
    ...one(
      'restart',
      { template: podTemplateFrom(choices, { restartPolicy: 'OnFailure' }) },
      { template: podTemplateFrom(choices, { restartPolicy: 'Never' }), podFailurePolicy: maybe('failure', onFailure) },
    ),
  };
}

function service({ one, maybe, some }) {
  const type = one('type', undefined, 'ClusterIP', 'NodePort', 'LoadBalancer', 'LoadBalancer', 'ExternalName');
  const affinity = { sessionAffinity: 'ClientIP' };
  const common = {
    type,
    ports: [
      { name: 'a', port: one('port', 80, 81), targetPort: maybe('target', 8080, 'http') },
      ...(some('ports', { name: 'b', port: 53, protocol: maybe('protocol', 'UDP') }) ?? []),
    ],
    ...maybe('affinity', { sessionAffinity: 'None' }, affinity, {
      ...affinity,
      sessionAffinityConfig: { clientIP: { timeoutSeconds: 60 } },
    }),
  };
  if (type === 'ExternalName') return { ...common, externalName: 'example.invalid' };
  return {
    ...common,
    selector: maybe('selector', { app: 'a' }, { app: 'a', tier: 'b' }),
    internalTrafficPolicy: maybe('internal', 'Local'),
    ipFamilyPolicy: maybe('families', 'PreferDualStack', 'SingleStack'),
    publishNotReadyAddresses: maybe('unready', true),
    ...(/NodePort|LoadBalancer/.test(type) && { externalTrafficPolicy: maybe('external', 'Local', 'Cluster') }),
    ...(type === 'LoadBalancer' && { loadBalancerSourceRanges: maybe('ranges', ['192.0.2.0/24']) }),
  };
}

const backend = ({ one }) => ({ service: { name: 'a', port: one('backend port', { number: 80 }, { name: 'http' }) } });
const utilization = (name: string) => ({
  type: 'Resource',
  resource: { name, target: { type: 'Utilization', averageUtilization: 50 } },
});

export const kinds = {
  'apps/v1 Deployment': (choices) => ({
    spec: {
      paused: true,
      selector,
      replicas: choices.maybe('replicas', 0, 3),
      revisionHistoryLimit: choices.maybe('history', 3),
      strategy: strategy(choices, 'Recreate', choices.one('rolling', { maxSurge: 2 }, { maxUnavailable: 1 })),
      template: podTemplateFrom(choices),
    },
  }),
  'apps/v1 StatefulSet': (choices) => ({
    spec: {
      replicas: 0,
      selector,
      serviceName: 'web',
      updateStrategy: strategy(choices, 'OnDelete', choices.one('rolling', { partition: 2 }, {})),
      persistentVolumeClaimRetentionPolicy: choices.maybe('retention', { whenScaled: 'Delete' }, {}),
      template: podTemplateFrom(choices),
    },
  }),
  'apps/v1 DaemonSet': (choices) => ({
    spec: {
      selector,
      updateStrategy: strategy(choices, 'OnDelete', { maxUnavailable: 2 }),
      template: podTemplateFrom(choices),
    },
  }),
  'batch/v1 CronJob': (choices) => ({
    spec: {
      suspend: true,
      schedule: '0 0 1 1 *',
      concurrencyPolicy: choices.maybe('concurrency', 'Forbid'),
      jobTemplate: { spec: jobSpec(choices) },
    },
  }),
  'v1 Service': (choices) => ({ spec: service(choices) }),
  'v1 ConfigMap': ({ maybe }) => ({
    data: maybe('data', {}, { a: '1' }, { a: '2', b: '3' }, { c: '4' }),
    binaryData: maybe('binary', { d: 'AA==' }),
  }),
  'v1 Secret': ({ maybe }) => ({
    type: maybe('type', 'Opaque'),
    data: maybe('data', { a: 'AA==' }, { b: 'AQ==' }),
    stringData: maybe('text', { c: 'text' }, { d: 'text' }),
  }),
  'v1 ServiceAccount': ({ maybe, some }) => ({
    automountServiceAccountToken: maybe('automount', false),
    imagePullSecrets: some('pull secrets', { name: 'a' }, { name: 'b' }),
    secrets: some('secrets', { name: 'a' }, { name: 'b' }),
  }),
  'networking.k8s.io/v1 NetworkPolicy': ({ one, maybe }) => ({
    spec: {
      podSelector: one('pods', {}, selector),
      ingress: maybe('ingress', [{}], [{ ports: [{ port: 80 }] }]),
      egress: maybe('egress', [], [{}], [{ to: [{ namespaceSelector: {} }] }]),
      policyTypes: one('types', undefined, undefined, undefined, ['Ingress'], ['Ingress', 'Egress']),
    },
  }),
  'networking.k8s.io/v1 Ingress': (choices) => ({
    spec: {
      ingressClassName: choices.maybe('class', 'a'),
      defaultBackend: choices.maybe('default', backend(choices), { resource: { kind: 'Bucket', name: 'a' } }),
      rules: [{ http: { paths: [{ path: '/', pathType: 'Prefix', backend: backend(choices) }] } }],
      tls: choices.maybe('tls', [{ secretName: 'a' }]),
    },
  }),
  'autoscaling/v2 HorizontalPodAutoscaler': ({ maybe, some }) => ({
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'absent' },
      minReplicas: maybe('least', 2),
      maxReplicas: 5,
      metrics: some('metrics', utilization('cpu'), utilization('memory')),
      behavior: maybe(
        'behavior',
        { scaleDown: { stabilizationWindowSeconds: 60 } },
        { scaleUp: { selectPolicy: 'Min' } },
        { scaleUp: { policies: [{ type: 'Pods', value: 1, periodSeconds: 60 }] } },
      ),
    },
  }),
  'policy/v1 PodDisruptionBudget': ({ one, maybe }) => ({
    spec: {
      selector: maybe('selector', {}, selector),
      ...one('budget', { minAvailable: 1 }, { maxUnavailable: '10%' }),
    },
  }),
  'rbac.authorization.k8s.io/v1 RoleBinding': ({ one, some }) => ({
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: one('role', 'view', 'view', 'edit') },
    subjects: some('subjects', { kind: 'User', name: 'a' }, { kind: 'Group', name: 'b' }),
  }),
  'converging.test/v1 Widget': ({ maybe, some }) => ({
    spec: {
      strategy: maybe('strategy', {}, null, { type: 'slow' }, { limits: {} }, { limits: { rate: 2 } }),
      tuning: maybe('tuning', {}, { level: 2 }, { mode: 'a' }),
      parts: some('parts', { name: 'a', size: maybe('size', 2) }, { name: 'b' }) ?? maybe('no parts', [], null),
      tags: some('tags', 'a', 'b') ?? maybe('no tags', [], null),
      steps: maybe('steps', [], null, [{ run: 'a', args: maybe('args', ['x'], null) }]),
      values: maybe('values', {}, { a: {} }, { a: { b: 1 } }, { a: { c: [] }, d: 1 }),
    },
  }),
};

const object = (properties) => ({ type: 'object', properties });
const list = (items, type = 'atomic') => ({ type: 'array', items, 'x-kubernetes-list-type': type });
const [text, count] = [{ type: 'string' }, { type: 'integer' }];

export const widgetSchema = object({
  spec: object({
    strategy: object({ type: text, limits: object({ rate: count }) }),
    tuning: object({ level: { ...count, default: 1 }, mode: text }),
    parts: {
      ...list({ ...object({ name: text, size: { ...count, default: 1 } }), required: ['name'] }, 'map'),
      'x-kubernetes-list-map-keys': ['name'],
    },
    tags: list(text, 'set'),
    steps: list(object({ run: text, args: list(text) })),
    values: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  }),
});
