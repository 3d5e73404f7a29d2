import { DavitError } from '../../../model/errors.ts';
import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import type { TerraformReader } from '../../../model/resource-type.ts';
import { machineConfigGroup } from '../../../model/sensitive-fields/built-in.ts';
import { isUnset } from '../../terraform-attributes.ts';
import { maskedObject } from '../manifest/mask.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { withoutServerFields } from '../manifest/server-fields.ts';
import { formatId, idOf, parseId } from '../object-id.ts';

/** By Terraform's block: the attributes whose name in Rancher is not their camelCase. Null is for one that is not sent. */
const renamed: Record<string, Record<string, string | null>> = {
  azure_config: { use_public_ip_standard_sku: 'enablePublicIpStandardSku', docker_port: null },
  google_config: { user_data: 'userdata', use_internal_ip: 'useInternalIP', use_internal_ip_only: 'useInternalIPOnly' },
  openstack_config: { floating_ip_pool: 'floatingipPool' },
  vsphere_config: {
    tags: 'tag',
    custom_attributes: 'customAttribute',
    vapp_ip_allocation_policy: 'vappIpallocationpolicy',
    vapp_ip_protocol: 'vappIpprotocol',
  },
};

function driverFields(attributes: JsonObject): JsonObject {
  const [block = '', [values] = []] =
    (Object.entries(attributes).find(([key, list]) => key.endsWith('_config') && Array.isArray(list) && list[0]) as
      | [string, Json[]]
      | undefined) ?? [];
  const fields = Object.entries(isObject(values) ? values : {}).flatMap(([key, value]) => {
    const other = renamed[block]?.[key];
    if (other === null || isUnset(value)) return [];
    const name = other ?? key.replace(/_(.)/g, (_all, letter: string) => letter.toUpperCase());
    // A machine config has strings for numbers.
    return [[name, typeof value === 'number' ? String(value) : value]];
  });
  return Object.fromEntries(fields);
}

/** Reads `rancher2_machine_config_v2`. Its `id` lacks the kind, so the object is found by the other attributes. */
export const machineConfigsInTerraform: TerraformReader = {
  // The state may lag behind the config, and to apply a field that differs would replace the pool's machines.
  prefersLive: true,
  read([attributes = {}]) {
    const { kind, name, fleet_namespace: namespace, labels, annotations } = attributes;
    if (typeof kind !== 'string' || typeof name !== 'string' || !kind || !name) {
      const advice = 'Run terraform refresh, and pull the state again.';
      throw new DavitError('InvalidRequest', `The state has no kind or no name for the machine config. ${advice}`);
    }
    const maps = Object.entries({ labels, annotations }).filter(([, map]) => !isUnset(map));
    const object = withoutServerFields({
      apiVersion: `${machineConfigGroup}/v1`,
      kind,
      metadata: { name, namespace: namespace || 'fleet-default', ...Object.fromEntries(maps) },
      ...driverFields(attributes),
    }) as KubeObject;
    return { objects: [{ id: formatId(parseId(idOf(object))) }], properties: { manifest: [maskedObject(object)] } };
  },
};
