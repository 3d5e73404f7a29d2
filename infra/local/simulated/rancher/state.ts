import { randomUUID } from 'node:crypto';

export type Values = Record<string, unknown>;

export interface StoredTemplate {
  /** The template's values, including its passwords. */
  values: Values;
  createdAt: number;
  writtenAt: number;
  removedAt?: number;
}

export interface StoredDriver {
  name: string;
  /** When the driver was activated. Absent if the driver is inactive. */
  activatedAt?: number;
  /** Why the driver's download fails. */
  failure?: string;
}

interface TemplateUser {
  id: string;
  name: string;
  nodeTemplateId: string;
}

export interface RancherState {
  /** From v2.12 on, there are no node templates. */
  version: string;
  installUuid: string;
  /** An ordinary `user` cannot activate drivers, and gets 403 for a template that is missing or very new. */
  role: 'admin' | 'user' | 'none';
  /** How long each slow change takes. */
  seconds: number;
  pageSize: number;
  templates: Record<string, StoredTemplate>;
  drivers: Record<string, StoredDriver>;
  /** The fields that each cloud credential holds. */
  credentials: Record<string, string[]>;
  nodepools: TemplateUser[];
  nodes: TemplateUser[];
}

/** A fresh server's drivers, and the two that an administrator must register. */
export function initialState(): RancherState {
  const active = ['amazonec2', 'azure', 'digitalocean', 'harvester', 'linode', 'vmwarevsphere'];
  return {
    version: 'v2.11.3',
    installUuid: randomUUID(),
    role: 'admin',
    seconds: 2,
    pageSize: 1000,
    templates: {},
    drivers: {
      ...Object.fromEntries(active.map((name) => [name, { name, activatedAt: 0 }])),
      openstack: { name: 'openstack' },
      outscale: { name: 'outscale' },
      'nd-h7x2k': { name: 'hetzner' },
      'nd-o4n9b': { name: 'opennebula' },
    },
    credentials: {},
    nodepools: [],
    nodes: [],
  };
}

/** Whether enough time has passed since `moment` for that many slow changes. */
export const hasPassed = ({ seconds }: RancherState, moment: number | undefined, changes = 1): boolean =>
  moment !== undefined && Date.now() >= moment + changes * seconds * 1000;
