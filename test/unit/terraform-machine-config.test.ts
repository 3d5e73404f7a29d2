import { expect, it } from 'vitest';
import { withRulesApplied } from '../../cli/terraform/sensitive.ts';
import { machineConfigsInTerraform } from '../../shared/providers/kubernetes/machine-configs/terraform.ts';

const attributes = {
  kind: 'VmwarevsphereConfig',
  name: 'nc-pool-x7k2p',
  labels: {},
  annotations: { ownerBindingsCreated: 'true' },
  amazonec2_config: [],
  vsphere_config: [
    { tags: ['a'], cpu_count: 2, cloud_config: 'hunter', password: 'hunter', folder: '', network: null },
  ],
};

it("gives a state's machine config Rancher's field names, and masks its secrets", () => {
  const { objects, properties } = machineConfigsInTerraform.read([attributes]);
  expect(objects).toEqual([{ id: 'rke-machine-config.cattle.io/VmwarevsphereConfig/fleet-default/nc-pool-x7k2p' }]);
  const options = { sensitive: [{ kind: 'VmwarevsphereConfig', path: '/cloudConfig' }] };
  expect(withRulesApplied(properties, options).manifest).toEqual([
    {
      apiVersion: 'rke-machine-config.cattle.io/v1',
      kind: 'VmwarevsphereConfig',
      metadata: { name: 'nc-pool-x7k2p', namespace: 'fleet-default' },
      tag: ['a'],
      cpuCount: '2',
      cloudConfig: '(sensitive)',
      password: '(sensitive)',
    },
  ]);
});

it('refuses a state without the kind', () => {
  expect(() => machineConfigsInTerraform.read([{ ...attributes, kind: null }])).toThrow('terraform refresh');
});
