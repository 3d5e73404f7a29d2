/** Valid pod templates with many optional fields, aliases and defaults that depend on other fields. */

const probe = ({ one, maybe }, name: string) =>
  maybe(name, {
    ...one(
      `${name} handler`,
      { httpGet: { port: 80, path: maybe(`${name} path`, '/health'), scheme: maybe(`${name} scheme`, 'HTTPS') } },
      { tcpSocket: { port: 80 } },
      { exec: { command: ['true'] } },
      { grpc: { port: 90 } },
    ),
    periodSeconds: maybe(`${name} period`, 5, 10),
  });

const variable = ({ one, maybe }, name: string) => ({
  name,
  ...one(
    `variable ${name}`,
    {},
    { value: 'text' },
    { valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
    { valueFrom: { resourceFieldRef: { resource: 'limits.cpu', divisor: maybe('divisor', '1m') } } },
    { valueFrom: { secretKeyRef: { name: 'login', key: 'user', optional: maybe('optional', true) } } },
  ),
});

const volume = ({ one, maybe }, name: string) => ({
  name,
  ...one(
    `volume ${name}`,
    {},
    { emptyDir: {} },
    { emptyDir: { medium: 'Memory' } },
    { configMap: { name: 'settings', defaultMode: maybe('mode', 256) } },
    { secret: { secretName: 'login' } },
    { hostPath: { path: '/data', type: maybe('host path', 'Directory') } },
    { persistentVolumeClaim: { claimName: 'data' } },
    { projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } },
    { downwardAPI: { items: [{ path: 'name', fieldRef: { fieldPath: 'metadata.name' } }] } },
  ),
});

function container(choices, name: string) {
  const { one, maybe, some } = choices;
  const port = name === 'main' ? 80 : 81;
  return {
    name,
    image: `example.invalid/${name}${one(`${name} tag`, ':1', ':2', ':latest', '')}`,
    imagePullPolicy: maybe(`${name} pull`, 'Always', 'Never'),
    args: maybe(`${name} args`, [], ['a'], ['a', 'b']),
    env: some(`${name} env`, variable(choices, 'A'), variable(choices, 'B')),
    ports: some(
      `${name} ports`,
      { containerPort: port, name: maybe('port name', name), hostPort: maybe('host port', port) },
      { containerPort: port + 10, protocol: maybe('protocol', 'TCP', 'UDP') },
    ),
    resources: maybe(`${name} resources`, {}, { limits: { cpu: '1' } }, { requests: { memory: '1Gi' } }),
    securityContext: maybe(`${name} security`, {}, { runAsUser: 1 }, { capabilities: { drop: ['ALL'] } }),
    terminationMessagePolicy: maybe(`${name} message`, 'FallbackToLogsOnError'),
  };
}

export function podTemplateFrom(choices, spec = {}) {
  const { one, maybe, some } = choices;
  const main = {
    ...container(choices, 'main'),
    livenessProbe: probe(choices, 'liveness') ?? maybe('null probe', null),
    readinessProbe: probe(choices, 'readiness'),
    lifecycle: maybe('lifecycle', { preStop: { httpGet: { port: 80 } } }, { preStop: { exec: { command: ['x'] } } }),
  };
  const account = one('account', 'a', 'b');
  return {
    metadata: { labels: { app: 'web', tier: maybe('tier', 'a', 'b') }, annotations: maybe('notes', { a: 'b' }) },
    spec: {
      containers: [main, ...(some('sidecar', container(choices, 'side')) ?? [])],
      initContainers: some('init', { ...container(choices, 'init'), ports: undefined }),
      ...maybe(
        'account field',
        { serviceAccountName: account },
        { serviceAccount: account },
        { serviceAccountName: account, serviceAccount: account },
      ),
      automountServiceAccountToken: maybe('automount', false),
      hostNetwork: maybe('host network', true, false),
      dnsPolicy: maybe('dns', 'Default', 'ClusterFirstWithHostNet'),
      securityContext: maybe('pod security', {}, { fsGroup: 1 }, { seccompProfile: { type: 'RuntimeDefault' } }),
      nodeSelector: maybe('nodes', { disk: 'ssd' }, { zone: 'a' }),
      tolerations: some('tolerations', { key: 'a', operator: 'Exists' }, { key: 'b', value: 'c' }),
      imagePullSecrets: some('pull secrets', { name: 'a' }, { name: 'b' }),
      terminationGracePeriodSeconds: maybe('grace', 5),
      volumes: some('volumes', volume(choices, 'a'), volume(choices, 'b')),
      ...spec,
    },
  };
}
