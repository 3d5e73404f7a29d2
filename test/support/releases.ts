// Small charts for tests, and the real helm as a witness.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { create } from 'tar';
import { temporaryFolder } from './davit.ts';
import { configMap, podTemplate } from './objects.ts';

export const job = (name: string, image = 'example.invalid/task:1', spec = {}) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name },
  spec: { backoffLimit: 0, template: podTemplate(name, { image }, { restartPolicy: 'Never' }), ...spec },
});

/** The object as a hook. */
export const hook = (object, events: string, weight?: number, policies?: string) => ({
  ...object,
  metadata: {
    ...object.metadata,
    annotations: {
      'helm.sh/hook': events,
      'helm.sh/hook-weight': weight?.toString(),
      'helm.sh/hook-delete-policy': policies,
    },
  },
});

/** A ConfigMap whose one value is a template. */
export const templated = (name: string, template: string) =>
  `${JSON.stringify(configMap(name, { key: 'TEMPLATE' })).replace('"TEMPLATE"', () => `{{ ${template} | toString | quote }}`)}`;

/** For a test file's top level. */
export function chartsOn(cluster) {
  const root = temporaryFolder();

  /** A chart of these templates, each an object or text, and of other files by path. */
  function chart(templates, files = {}, version = '1.0.0') {
    const folder = join(mkdtempSync(join(root, 'chart-')), 'demo');
    const all = {
      'Chart.yaml': { apiVersion: 'v2', name: 'demo', version, appVersion: '7' },
      ...Object.fromEntries(
        templates.map((template, index) => [`templates/${String(index).padStart(2, '0')}.yaml`, template]),
      ),
      ...files,
    };
    for (const [path, content] of Object.entries(all)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), typeof content === 'string' ? content : JSON.stringify(content, null, 1));
    }
    create({ sync: true, gzip: true, file: `${folder}.tgz`, cwd: dirname(folder) }, ['demo']);
    const archive = readFileSync(`${folder}.tgz`).toString('base64');
    const release = (namespace: string, { connection, options = {}, ...properties } = {}) => ({
      type: 'helm_release',
      connection,
      properties: { name: 'demo', namespace, chart: 'demo', archive, ...properties },
      options,
    });
    return { folder, archive, release };
  }

  function helm(namespace: string, ...args: string[]): Promise<string> {
    const env = { HOME: root, KUBECONFIG: cluster.kubeconfig };
    return new Promise((resolve, reject) => {
      const ended = (error, stdout) => (error ? reject(error) : resolve(stdout));
      execFile(cluster.bin.helm, ['--namespace', namespace, ...args], { env, maxBuffer: 2 ** 28 }, ended);
    });
  }

  /** The objects that appear in a namespace and leave it while `act` runs, in the order in which etcd saw that. */
  async function witness(namespace: string, act): Promise<string[]> {
    const lists = ['/api/v1/_/configmaps', '/api/v1/_/serviceaccounts', '/api/v1/_/pods', '/apis/batch/v1/_/jobs'];
    const paths = lists.map((path) => path.replace('_', `namespaces/${namespace}`));
    const { resourceVersion } = (await cluster.get(paths[0])).metadata;
    await act();
    const watch = (path: string) =>
      cluster.send('GET', `${path}?watch=true&timeoutSeconds=1&resourceVersion=${resourceVersion}`);
    const lines = (await Promise.all(paths.map(watch))).flatMap(({ text }) => text.split('\n').filter(Boolean));
    const events = lines
      .map((line) => JSON.parse(line))
      .filter(
        ({ object: { metadata } }) => !metadata.ownerReferences && !/^(default|kube-root-ca.crt)$/.test(metadata.name),
      )
      .filter(
        ({ type, object }) => type !== 'MODIFIED' || (object.kind === 'ConfigMap' && object.metadata.name === 'app'),
      )
      .sort((a, b) => a.object.metadata.resourceVersion - b.object.metadata.resourceVersion)
      .map(({ type, object }) => `${type} ${object.kind} ${object.metadata.name}`);
    return events.filter((event, index) => event !== events[index - 1]);
  }

  return { chart, helm, witness };
}
