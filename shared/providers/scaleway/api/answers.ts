import * as z from 'zod';

// Only the fields that identify an object are required, because Scaleway keeps adding and deprecating others.

const or = <Value>(schema: z.ZodType<Value>, absent: Value) => schema.nullish().transform((value) => value ?? absent);

const text = or(z.string(), '');
const flag = or(z.boolean(), false);
const count = or(z.number(), 0);
const map = or(z.record(z.string(), z.string()), {});
const taints = or(z.array(z.object({ key: z.string(), value: text, effect: z.string() })), []);

export const clusterAnswer = z.object({
  id: z.string(),
  status: z.string(),
  type: text,
  version: text,
  private_network_id: text,
});

export const kubeconfigAnswer = z.object({ content: z.string() });

export const poolAnswer = z.object({
  id: z.string(),
  region: z.string(),
  cluster_id: z.string(),
  name: z.string(),
  status: z.string(),
  node_type: z.string(),
  srn: text,
  version: text,
  created_at: text,
  updated_at: text,
  error_message: text,
  size: count,
  min_size: count,
  max_size: count,
  autoscaling: flag,
  autohealing: flag,
  tags: or(z.array(z.string()), []),
  container_runtime: text,
  placement_group_id: text,
  zone: text,
  root_volume_type: text,
  root_volume_size: count,
  public_ip_disabled: flag,
  security_group_id: text,
  kubelet_args: map,
  upgrade_policy: z.object({ max_unavailable: count, max_surge: count }).nullish(),
  labels: map,
  taints,
  startup_taints: taints,
});

export const nodeAnswer = z.object({
  id: text,
  pool_id: text,
  provider_id: text,
  srn: text,
  created_at: text,
  name: z.string(),
  status: z.string(),
  error_message: text,
  public_ip_v4: text,
  public_ip_v6: text,
});

export const poolPage = z
  .object({ total_count: z.number(), pools: z.array(poolAnswer) })
  .transform(({ total_count, pools }) => ({ total: total_count, items: pools }));

export const nodePage = z
  .object({ total_count: z.number(), nodes: z.array(nodeAnswer) })
  .transform(({ total_count, nodes }) => ({ total: total_count, items: nodes }));

const ipAnswer = z.object({ id: z.string(), address: z.string(), resource: z.object({ name: text }).nullish() });

export const ipPage = z
  .object({ total_count: z.number(), ips: z.array(ipAnswer) })
  .transform(({ total_count, ips }) => ({ total: total_count, items: ips }));

/** A page of the Instance API's server types, or of their availability. */
export const serversPage = z.object({
  servers: z.record(z.string(), z.object({ availability: text, end_of_service: flag })),
});

export const versionsAnswer = z.object({
  versions: z.array(z.object({ name: z.string(), available_container_runtimes: or(z.array(z.string()), []) })),
});

export type Cluster = z.infer<typeof clusterAnswer>;
export type Pool = z.infer<typeof poolAnswer>;
export type PrivateIp = z.infer<typeof ipAnswer>;
export type ServerTypes = z.infer<typeof serversPage>['servers'];
export type PoolNode = z.infer<typeof nodeAnswer>;
