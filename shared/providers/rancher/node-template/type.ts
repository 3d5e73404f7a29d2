import type { ResourceType } from '../../../model/resource-type.ts';
import { waitOption } from '../../wait-property.ts';
import type { Rancher } from '../api/rancher.ts';
import { rancher } from '../provider.ts';
import type { Body } from './comparison.ts';
import { checkDelete, remove } from './delete.ts';
import { identify } from './id.ts';
import { annex, declare } from './import.ts';
import { inspect, observe } from './observe.ts';
import { check, expand } from './plan.ts';
import { nodeTemplateSchema, type Properties } from './schema.ts';
import { mask } from './secrets.ts';
import { templatesInTerraform } from './terraform.ts';
import { create, update } from './write.ts';

export const nodeTemplateType: ResourceType<Properties, Rancher, Body> = {
  name: 'rancher2_node_template',
  description: 'A node template of Rancher 2.11 or older, for one of ten node drivers.',
  provider: rancher,
  schema: nodeTemplateSchema,
  timeouts: { create: 600, update: 600, delete: 600 },
  expand,
  read: observe,
  diff: check,
  create,
  update,
  delete: remove,

  single: true,
  mask,
  options: waitOption,
  readiness: { read: inspect, pollSeconds: 2 },
  serverAssignedIds: { settleSeconds: 30 },
  deletionCheck: checkDelete,
  importing: { identify, declare, import: annex },
  terraform: templatesInTerraform,
};
