/** Small Kubernetes objects for tests. They name no namespace. */

export const namespaceObject = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

export const configMap = (name: string, data = { key: 'value' }, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
  data,
});

export const secret = (name: string, stringData) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  stringData,
});

export const podTemplate = (app: string, container = {}, spec = {}) => ({
  metadata: { labels: { app } },
  spec: { containers: [{ name: 'main', image: 'example.invalid/app:1', ...container }], ...spec },
});

export const deployment = (name: string, container = {}, spec = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name },
  spec: { selector: { matchLabels: { app: name } }, template: podTemplate(name, container), ...spec },
});

export const claim = (name: string, spec = {}) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
});

const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

/** The definition of kind Widget in `group`. The first version is the stored one. */
export const widgetDefinition = (
  group: string,
  { scope = 'Namespaced', versions = ['v1'], schema = anything } = {},
) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `widgets.${group}` },
  spec: {
    group,
    scope,
    names: { kind: 'Widget', plural: 'widgets' },
    versions: versions.map((name, index) => ({
      name,
      served: true,
      storage: index === 0,
      schema: { openAPIV3Schema: schema },
      subresources: { status: {} },
    })),
  },
});

export const widget = (apiVersion: string, name: string, spec = {}) => ({
  apiVersion,
  kind: 'Widget',
  metadata: { name },
  spec,
});

export const statefulSet = (name: string, spec = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  metadata: { name },
  spec: {
    serviceName: name,
    selector: { matchLabels: { app: name } },
    template: podTemplate(name),
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim('data').spec }],
    ...spec,
  },
});

/** The API path of an object, or of its kind if there is no name. */
export const paths = {
  namespace: (name: string) => `/api/v1/namespaces/${name}`,
  configMap: (namespace: string, name = '') => `/api/v1/namespaces/${namespace}/configmaps/${name}`,
  secret: (namespace: string, name = '') => `/api/v1/namespaces/${namespace}/secrets/${name}`,
  claim: (namespace: string, name = '') => `/api/v1/namespaces/${namespace}/persistentvolumeclaims/${name}`,
  deployment: (namespace: string, name = '') => `/apis/apps/v1/namespaces/${namespace}/deployments/${name}`,
  definition: (group: string) => `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.${group}`,
  widget: (apiVersion: string, namespace: string, name = '') =>
    `/apis/${apiVersion}/namespaces/${namespace}/widgets/${name}`,
};
