import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, deployment, paths } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

async function fresh() {
  const namespace = await cluster.namespace();
  return {
    namespace,
    apply: (objects, options = {}) => succeeds(davit.apply(namespace, manifest(objects, { namespace, ...options }))),
    drift: async () => (await succeeds(davit.refresh(namespace))).changes.flatMap(({ fields }) => fields),
    kubectl: (args: string, input?) => cluster.kubectl(['-n', namespace, ...args.split(' ')], JSON.stringify(input)),
    take: (id: string) => succeeds(davit.import(namespace, { type: 'kubernetes_manifest', ids: [id] })),
  };
}

describe.concurrent('fields that other tools manage', () => {
  test("adoption makes another tool's object as declared, not a blend of the two", async () => {
    const { namespace, apply, drift } = await fresh();
    await cluster.post(paths.deployment(namespace), deployment('web', { name: 'old' }));
    await apply([deployment('web')], { adopt: true });
    const { containers } = (await cluster.get(paths.deployment(namespace, 'web'))).spec.template.spec;
    expect(containers.map(({ name }) => name)).toEqual(['main']);
    expect(await drift()).toEqual([]);
  });

  test("adoption leaves a controller's addition to a declared list item", async () => {
    const { namespace, apply, kubectl } = await fresh();
    const web = deployment('web');
    const containers = [{ name: 'main', workingDir: '/injected' }];
    await kubectl('apply --server-side --field-manager=helm -f -', web);
    await kubectl('apply --server-side --field-manager=injector -f -', {
      ...web,
      spec: { template: { spec: { containers } } },
    });
    await apply([web], { adopt: true });
    expect((await cluster.find(web, namespace)).spec.template.spec.containers).toMatchObject(containers);
  });

  test('a port that a dashboard renumbered is drift, and apply puts it back', async () => {
    const { namespace, apply, drift } = await fresh();
    const service = {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'a' },
      spec: { ports: [{ name: 'http', port: 80 }] },
    };
    await apply([service]);
    await cluster.patch(`/api/v1/namespaces/${namespace}/services/a`, {
      spec: { ports: [{ name: 'http', port: 8080 }] },
    });
    expect(await drift()).toContainEqual({ path: '/spec/ports/0/port', before: 8080, after: 80, manager: 'someone' });
    await apply([service]);
    expect(await cluster.find(service, namespace)).toMatchObject(service);
  });

  test('what an administrator set on a built-in object stays when it is declared', async () => {
    const { namespace, apply, kubectl } = await fresh();
    const account = {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: 'default', labels: { team: 'shop' } },
    };
    await apply([{ ...account, metadata: { name: 'default' } }]);
    await kubectl('label serviceaccount/default audited=yes');
    await apply([account]);
    expect((await cluster.find(account, namespace)).metadata.labels).toEqual({ team: 'shop', audited: 'yes' });
  });

  test("an import keeps what Flux declared, though its name ends like a controller's", async () => {
    const { namespace, kubectl, take } = await fresh();
    await kubectl('apply --server-side --field-manager=kustomize-controller -f -', configMap('a'));
    await kubectl('label configmap/a by=hand');
    await take(`_/ConfigMap/${namespace}/a`);
    expect(JSON.parse((await davit.get(namespace)).properties.manifest).items).toMatchObject([configMap('a')]);
  });

  test('after an import, drift names whoever made the change', async () => {
    const { namespace, drift, kubectl, take } = await fresh();
    await kubectl('apply -f -', configMap('a'));
    await take(`_/ConfigMap/${namespace}/a`);
    await kubectl('patch configmap/a -p {"data":{"key":"new","more":"x"}}');
    expect((await drift()).map(({ manager }) => manager)).toEqual(['kubectl-patch', 'kubectl-patch']);
  });

  test("an exported Deployment's revision is not declared, and so never drifts", async () => {
    const { apply, drift } = await fresh();
    const metadata = { name: 'web', annotations: { 'deployment.kubernetes.io/revision': '7' } };
    await apply([{ ...deployment('web'), metadata }]);
    await apply([{ ...deployment('web', { image: 'example.invalid/app:2' }), metadata }]);
    expect(await drift()).toEqual([]);
  });
});
