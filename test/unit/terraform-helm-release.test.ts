// The Helm provider does not run here, so these states are written after its schemas.
import { expect, it } from 'vitest';
import { candidatesIn } from '../../cli/terraform/candidates.ts';
import { releaseWarnings } from '../../cli/terraform/release-warnings.ts';
import { sensitiveTexts, withReferences } from '../../cli/terraform/sensitive.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import { releaseSchema } from '../../shared/providers/helm/schema.ts';
import { releasesInTerraform } from '../../shared/providers/helm/terraform.ts';

const installed = {
  name: 'web',
  namespace: 'shop',
  chart: 'nginx',
  version: '1.2.3',
  values: '{"password":"planted"}',
};
const attributes = {
  ...{ id: 'web', name: 'web', namespace: 'shop', chart: 'nginx', version: '^1.2' },
  ...{ repository: 'https://ada:planted@charts.example.com', repository_password: 'planted' },
  ...{ create_namespace: true, skip_crds: false, wait: true, values: ['a: 1\n', ''] },
  set: [{ name: 'tag', value: '1', type: 'string' }],
  set_list: [{ name: 'hosts', value: ['a', '', 'b'] }],
  set_sensitive: [{ name: 'db.password', value: 'planted', type: '' }],
};
const reference = (key: string) => `{{resolve:secretsmanager:web:SecretString:${key}}}`;

it.each([
  [2, [installed]],
  [3, installed],
])('reads a release of version %i of the provider, at its installed version and without secrets', (_, metadata) => {
  const { objects, properties } = releasesInTerraform.read([{ ...attributes, metadata }]);
  expect(objects).toEqual([{ id: 'shop/web' }]);
  expect(readInput(releaseSchema, properties)).toEqual({
    ...{ name: 'web', namespace: 'shop', createNamespace: true, values: ['a: 1\n'] },
    ...{ repository: 'https://charts.example.com', chart: 'nginx', version: '1.2.3' },
    set: [
      { name: 'tag', value: '1', type: 'string' },
      { name: 'hosts', value: '{a,b}' },
    ],
    setSensitive: [{ name: 'db.password', value: '(sensitive)' }],
  });
});

it('reads a release that Terraform imported, and refuses one without a name', () => {
  const bare = { name: 'web', repository: null, values: null, set: null, metadata: installed };
  const { name, namespace, chart, version } = installed;
  expect(releasesInTerraform.read([bare]).properties).toEqual({ name, namespace, chart, version });
  expect(() => releasesInTerraform.read([{}])).toThrow('no name for the release');
});

it('takes a release only when asked', () => {
  const blocks = [{ mode: 'managed', type: 'helm_release', name: 'web', instances: [{ attributes }] }];
  expect(candidatesIn(blocks)).toEqual({
    candidates: [],
    skipped: [{ address: 'helm_release.web', reason: expect.stringContaining('--helm-releases') }],
  });
  expect(candidatesIn(blocks, '', { helmReleases: true }).candidates).toMatchObject([{ name: 'helm_release.web' }]);
});

it('writes references for the sensitive values of a release, and keeps their names', () => {
  const sensitive_attributes = ['set_sensitive', 'set', 'set_list', 'values'].map((value) => [
    { type: 'get_attr', value },
  ]);
  const sensitive = sensitiveTexts([{ attributes, sensitive_attributes }]);
  expect(withReferences(releasesInTerraform.read([attributes]).properties, sensitive, 'web')).toMatchObject({
    properties: {
      values: [reference('values.0')],
      set: [
        { name: 'tag', value: reference('tag'), type: 'string' },
        { name: 'hosts', value: reference('hosts') },
      ],
      setSensitive: [{ name: 'db.password', value: reference('db.password') }],
    },
    keys: ['tag', 'db.password'],
    unresolved: ['values.0', 'hosts'],
  });
});

it.each([
  [{ chart: 'nginx' }, 'does not say where the chart is'],
  [{ chart: 'nginx', repository: 'bitnami' }, 'does not say where the chart is'],
  [{ chart: 'oci://example.com/a', values: ['a: (sensitive)'] }, 'Put the value back'],
  [{ chart: 'oci://example.com/a', values: { a: 1 } }, 'in the clear'],
])('warns of a written file with %j', (properties, warning) => {
  expect(releaseWarnings(properties, 'a.yaml')[0]).toContain(warning);
});
