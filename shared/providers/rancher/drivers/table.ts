import { isObject, type JsonObject } from '../../../model/json.ts';
import type { Fields } from './field.ts';
import { harvester, opennebula, openstack, vsphere } from './private-clouds.ts';
import { amazonec2, azure, digitalocean, hetzner, linode, outscale } from './public-clouds.ts';

export interface Driver {
  /** The driver's name in Rancher. */
  name: string;
  /** The key of its block among the properties. */
  block: string;
  /** The key of its block in Rancher. */
  wire: string;
  fields: Fields;
}

const tables = { amazonec2, azure, digitalocean, harvester, hetzner, linode, opennebula, openstack, outscale, vsphere };

export const drivers: Driver[] = Object.entries(tables).map(([short, fields]) => {
  const name = short === 'vsphere' ? 'vmwarevsphere' : short;
  return { name, block: `${short}Config`, wire: `${name}Config`, fields };
});

export const driverNamed = (name: unknown): Driver | undefined => drivers.find((driver) => driver.name === name);

/** The driver that valid properties have a block for, and that block. */
export function driverIn(properties: JsonObject): { driver: Driver; block: JsonObject } {
  for (const driver of drivers) {
    const block = properties[driver.block];
    if (isObject(block)) return { driver, block };
  }
  throw new Error('The properties of a node template have no driver block.');
}
