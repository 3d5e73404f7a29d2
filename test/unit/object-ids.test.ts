import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findObjectId } from '../../cli/input/object-ids.ts';

const pool = 'fr-par/11111111-2222-4333-8444-555555555555';
const ids = [
  'apps/Deployment/shop/web',
  '_/Service/shop/web',
  'serving.knative.dev/Service/shop/web',
  'networking.k8s.io/Ingress/shop/web',
  'networking.k8s.io/NetworkPolicy/shop/web',
  '_/ConfigMap/shop/settings',
  '_/ConfigMap/staging/settings',
  'rbac.authorization.k8s.io/ClusterRole/_/system:Reader',
  pool,
];

describe('finding an object among IDs', () => {
  it.each([
    ['deployment/web', ids[0]],
    ['Deployments.Apps/web', ids[0]],
    ['deploy.v1.apps/web', ids[0]],
    ['svc.v1/web', ids[1]],
    ['service.serving.knative.dev/web', ids[2]],
    ['ingresses/web', ids[3]],
    ['networkpolicies/web', ids[4]],
    ['clusterrole/system:Reader', ids[7]],
    [pool, pool],
    ['_/ConfigMap/shop/settings', ids[5]],
    ['deployment/Web', undefined],
    ['deployment.batch/web', undefined],
    ['constructor/web', undefined],
    ['web', undefined],
  ])('takes %s for %s', (text, id) => {
    expect(findObjectId(text, ids)).toBe(id);
  });

  it('lists the candidates if several fit', () => {
    expect(() => findObjectId('cm/settings', ids)).toThrow(`fits 2 objects: ${ids[5]}, ${ids[6]}.`);
    expect(() => findObjectId('service/web', ids)).toThrow(`${ids[1]}, ${ids[2]}`);
  });

  it('finds any object by its kind, group and name, whatever the other objects', () => {
    const object = fc.record({
      group: fc.constantFrom('apps', 'example.com', 'v2.example.com'),
      kind: fc.constantFrom('Deployment', 'Widget', 'IPAddress'),
      name: fc.stringMatching(/^[a-zA-Z\d.:-]{1,6}$/),
    });
    const idOf = ({ group, kind, name }) => `${group}/${kind}/shop/${name}`;
    fc.assert(
      fc.property(object, fc.array(object), (wanted, others) => {
        const text = `${wanted.kind}.v1.${wanted.group}/${wanted.name}`;
        expect(findObjectId(text, [...others, wanted].map(idOf))).toBe(idOf(wanted));
      }),
      { seed: 1 },
    );
  });
});
