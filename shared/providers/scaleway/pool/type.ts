import type { ResourceType } from '../../../model/resource-type.ts';
import { waitOption } from '../../wait-property.ts';
import { type Account, scaleway } from '../provider.ts';
import { casualtiesOf } from './casualties.ts';
import { check } from './check.ts';
import { expand } from './expand.ts';
import { declare, identify, poolsInTerraform } from './imported.ts';
import { inspect, observe } from './observe.ts';
import { type PoolProperties, poolSchema } from './schema.ts';
import type { Spec } from './spec.ts';
import { annex, create, remove, update } from './writes.ts';

const halfAnHour = 30 * 60;

export const poolType: ResourceType<PoolProperties, Account, Spec> = {
  name: 'scaleway_k8s_pool',
  aliases: ['scaleway_k8s_pool_beta'],
  description: 'A pool of nodes in a Scaleway Kubernetes cluster.',
  provider: scaleway,
  schema: poolSchema,
  timeouts: { create: halfAnHour, update: halfAnHour, delete: halfAnHour },
  expand,
  read: observe,
  diff: check,
  create,
  update,
  delete: remove,

  single: true,
  options: ({ waitForPoolReady, wait = waitForPoolReady }) => waitOption({ wait }),
  readiness: { read: inspect, pollSeconds: 5 },
  serverAssignedIds: { settleSeconds: 30 },
  deletionCheck: casualtiesOf,
  importing: { identify, declare, import: annex },
  terraform: poolsInTerraform,
};
