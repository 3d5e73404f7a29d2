import type { ResourceType } from '../../../model/resource-type.ts';
import { waitOption } from '../../terraform-attributes.ts';
import type { Rancher } from '../api/rancher.ts';
import { rancher } from '../provider.ts';
import type { Body } from './comparison.ts';
import { deleteTemplate, deletionCheck } from './delete.ts';
import { identify } from './id.ts';
import { declare, importTemplate, templatesInTerraform } from './import.ts';
import { diff, expand } from './plan.ts';
import { read, readStatus } from './read.ts';
import { nodeTemplateSchema, type Properties } from './schema.ts';
import { mask } from './secrets.ts';
import { create, update } from './write.ts';

export const nodeTemplateType: ResourceType<Properties, Rancher, Body> = {
  name: 'rancher2_node_template',
  description: 'A node template of Rancher 2.11 or older, for one of ten node drivers.',
  provider: rancher,
  schema: nodeTemplateSchema,
  timeouts: { create: 600, update: 600, delete: 600 },
  expand,
  read,
  diff,
  create,
  update,
  delete: deleteTemplate,

  single: true,
  mask,
  show: ({ properties }) => mask(properties),
  options: waitOption,
  readiness: { read: readStatus, pollSeconds: 2 },
  serverAssignedIds: { settleSeconds: 30 },
  deletionCheck,
  importing: { identify, declare, import: importTemplate },
  terraform: templatesInTerraform,
};
