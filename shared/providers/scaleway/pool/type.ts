import type { ResourceType } from '../../../model/resource-type.ts';
import { waitOption } from '../../terraform-attributes.ts';
import { type Account, scaleway } from '../provider.ts';
import { drainPool, uncordonPool } from './drain/drain.ts';
import { preview } from './drain/preview.ts';
import { expand } from './expand.ts';
import { declare, identify, poolsInTerraform } from './import.ts';
import { deletionCheck } from './last-pool.ts';
import { diff } from './plan.ts';
import { read, readStatus } from './read.ts';
import { type PoolProperties, poolSchema } from './schema.ts';
import type { Spec } from './spec.ts';
import { create, deletePool, importPool, update } from './writes.ts';

const halfAnHour = 30 * 60;

export const poolType: ResourceType<PoolProperties, Account, Spec> = {
  name: 'scaleway_k8s_pool',
  aliases: ['scaleway_k8s_pool_beta'],
  description: 'A pool of nodes in a Scaleway Kubernetes cluster.',
  provider: scaleway,
  schema: poolSchema,
  timeouts: { create: halfAnHour, update: halfAnHour, delete: halfAnHour },
  expand,
  read,
  diff,
  create,
  update,
  delete: deletePool,

  single: true,
  show: (spec) => ({ ...spec }),
  options: ({ waitForPoolReady, wait = waitForPoolReady }) => waitOption({ wait }),
  readiness: { read: readStatus, pollSeconds: 5 },
  serverAssignedIds: { settleSeconds: 30 },
  deletionCheck,
  draining: { preview, drain: drainPool, uncordon: uncordonPool },
  importing: { identify, declare, import: importPool },
  terraform: poolsInTerraform,
};
