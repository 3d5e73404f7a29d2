import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, deployment, paths, widgetDefinition } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

const quirks = `apiVersion: quirks.test/v1
kind: Widget
metadata: {name: quirks}
spec:
  base: &base {a: 1, b: 1}
  merged: {<<: *base, b: 2}
  defaultMode: 0644
  enabled: yes
  "on": Off
  day: 2020-01-01
  operator: =
  time: 1:30
`;

describe.concurrent('what reaches the server', () => {
  test('YAML is read as kubectl reads it', async () => {
    const [ours, theirs] = [await cluster.namespace(), await cluster.namespace()];
    await succeeds(
      davit.apply(
        ours,
        manifest(`${JSON.stringify(widgetDefinition('quirks.test'))}\n---\n${quirks}`, { namespace: ours }),
      ),
    );
    await cluster.kubectl(['create', '-n', theirs, '-f', '-'], quirks);
    const specIn = async (namespace: string) =>
      (await cluster.get(paths.widget('quirks.test/v1', namespace, 'quirks'))).spec;
    expect(await specIn(ours)).toEqual(await specIn(theirs));
    expect(await specIn(ours)).toMatchObject({
      defaultMode: 420,
      enabled: true,
      merged: { a: 1, b: 2 },
      day: '2020-01-01',
    });
  });

  test('a byte-order mark, CRLF, empty documents and concatenated JSON change nothing', async () => {
    const namespace = await cluster.namespace();
    const document = (name: string) =>
      `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  key: |\n    x\n    y\n`;
    const clean = `${document('a')}---\n${document('b')}`;
    await succeeds(davit.apply(namespace, manifest(clean, { namespace })));
    const json = ['a', 'b'].map((name) => JSON.stringify(configMap(name, { key: 'x\ny\n' }))).join('');
    for (const text of [
      `\ufeff${clean}`,
      clean.replaceAll('\n', '\r\n'),
      `---\n---\n# note\n---\n${clean}---\n`,
      json,
    ]) {
      expect((await succeeds(davit.plan(namespace, manifest(text, { namespace })))).summary).toEqual({ unchanged: 2 });
    }
  });

  test('the output of kubectl get applies, without its server fields', async () => {
    const namespace = await cluster.namespace();
    await cluster.kubectl(['apply', '-n', namespace, '-f', '-'], JSON.stringify(deployment('web')));
    const exported = await cluster.kubectl([
      'get',
      'deployments',
      '-n',
      namespace,
      '-o',
      'yaml',
      '--show-managed-fields',
    ]);
    expect(exported).toMatch(/resourceVersion: [\s\S]*uid: [\s\S]*status:/);
    await cluster.kubectl(['delete', 'deployment/web', '-n', namespace, '--cascade=foreground']);

    expect((await succeeds(davit.apply(namespace, manifest(exported)))).summary).toEqual({ create: 1 });
    expect(exported).not.toContain((await cluster.get(paths.deployment(namespace, 'web'))).metadata.uid);
  });

  test('fields that typed clients drop, 64-bit integers and odd characters arrive intact', async () => {
    const namespace = await cluster.namespace();
    const properties = {
      mode: { type: 'string', default: 'a', enum: ['a', 'b'] },
      port: { 'x-kubernetes-int-or-string': true },
      big: { type: 'integer', format: 'int64' },
    };
    const definition = widgetDefinition('intact.test', {
      schema: { type: 'object', properties: { spec: { type: 'object', properties } } },
    });
    const ingress = [{ from: [{ podSelector: { matchLabels: { app: 'web' } } }] }];
    const policy = {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'only-web' },
      spec: { podSelector: {}, ingress },
    };
    const data = { odd: 'a\u0085b\u2028c\u007fd\u009fe\ufefff\uffff🚀', ['__proto__']: 'a key like any other' };
    const text = (big: string) =>
      [definition, policy, configMap('odd', data)].map((object) => JSON.stringify(object)).join('\n') +
      `{"apiVersion": "intact.test/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {"big": ${big}}}`;
    await succeeds(davit.apply(namespace, manifest(text('9007199254740993'), { namespace })));

    expect(await cluster.get(paths.definition('intact.test'))).toMatchObject(definition);
    expect(
      await cluster.get(`/apis/networking.k8s.io/v1/namespaces/${namespace}/networkpolicies/only-web`),
    ).toMatchObject(policy);
    expect(Object.entries((await cluster.get(paths.configMap(namespace, 'odd'))).data).sort()).toEqual(
      Object.entries(data).sort(),
    );
    const raw = async () => (await cluster.send('GET', paths.widget('intact.test/v1', namespace, 'w'))).text;
    expect(await raw()).toContain('"big":9007199254740993');
    // A double cannot tell these two apart.
    await succeeds(davit.apply(namespace, manifest(text('9007199254740992'), { namespace })));
    expect(await raw()).toContain('"big":9007199254740992');
  });

  test('a name with characters that mean something in a URL stays a name', async () => {
    const name = 'team:a?b=c#d é';
    const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name } };
    const path = `/apis/rbac.authorization.k8s.io/v1/clusterroles/${encodeURIComponent(name)}`;
    await succeeds(davit.apply('odd-name', manifest([role])));
    expect(await cluster.get(path)).toMatchObject(role);
    await succeeds(davit.delete('odd-name'));
    expect(await cluster.get(path)).toBeUndefined();
  });
});
