import { DavitError, problemsError } from '../../../model/errors.ts';
import type { Diff, Loss, Proposal, Removal, StoredReference } from '../../../model/remote-object.ts';
import type { Cluster } from '../api/answers.ts';
import { formatId, formatKey, parseId, parseKey, regionOfZone } from '../ids.ts';
import type { Account } from '../provider.ts';
import { compared, versionOf } from './differences.ts';
import { liveSpec, type Spec } from './spec.ts';

const tooSmall = /^(?:dev1_s|play2_pico|stardust.*)$/;

export async function diff(
  account: Account,
  { desired: { body }, known: reference, forceReplace }: Proposal<Spec>,
): Promise<Diff> {
  const pool = reference.uid === undefined ? undefined : await account.api.pool(parseId(reference.uid));
  if (!pool) {
    await checkCreate(account, body);
    return { action: 'create', fields: [] };
  }
  const live = liveSpec(pool);
  const { fields, forcedBy } = compared(body, live);
  if (forcedBy.length > 0 || forceReplace) {
    await checkCreate(account, body);
    account.warn(
      `Pool ${body.name} has to be deleted before Scaleway can say whether it accepts the new one. Change or leave out its name, and the new one is made first.`,
    );
    return { action: 'replace', fields, forcedBy };
  }
  return fields.length > 0 ? { action: 'update', fields } : { action: 'unchanged', fields, version: versionOf(live) };
}

/** The cluster, provided that it can take a pool, now or once it has settled. */
export async function hostCluster({ api }: Account, { clusterId }: Spec): Promise<Cluster> {
  const cluster = await api.cluster(parseId(clusterId));
  if (!cluster) {
    throw new DavitError('NotFound', `Cluster ${clusterId} does not exist. Check clusterId, and its region.`);
  }
  if (cluster.status === 'deleting' || cluster.status === 'locked') {
    throw new DavitError('InvalidRequest', `Cluster ${clusterId} is ${cluster.status}, and takes no new pool.`);
  }
  return cluster;
}

/** Validates a new pool as far as is possible without creating it, since Scaleway has no dry run. */
async function checkCreate(account: Account, spec: Spec): Promise<void> {
  const { type, version } = await hostCluster(account, spec);
  const { region } = parseId(spec.clusterId);
  const { zone, nodeType, containerRuntime = 'containerd' } = spec;
  const problems: string[] = [];
  if (zone && regionOfZone(zone) !== region && !type.startsWith('multicloud')) {
    problems.push(`properties.zone: ${zone} is outside ${region}, which only a multicloud cluster allows`);
  }
  if (tooSmall.test(nodeType)) problems.push(`properties.nodeType: ${nodeType} has too little memory to be a node`);
  if (spec.rootVolumeType === 'b_ssd') problems.push('properties.rootVolumeType: b_ssd is retired; set it to sbs_5k');

  const offered = containerRuntime === 'containerd' ? undefined : await account.api.runtimes(region, version);
  if (offered && !offered.includes(containerRuntime)) {
    const choice = `set it to ${offered.join(' or ')}`;
    problems.push(`properties.containerRuntime: Kubernetes ${version} does not offer ${containerRuntime}; ${choice}`);
  }
  if (problems.length > 0) throw problemsError(problems);
}

export async function deletionCheck(
  { api }: Account,
  { id }: StoredReference,
  removal: Removal<Spec>,
): Promise<Loss[]> {
  const { cluster } = parseKey(id);
  const clusterId = formatId(cluster);
  const replacing = removal.purpose === 'replace';
  if (!replacing && removal.staying.some(({ body }) => body.clusterId === clusterId)) return [];

  const others = (await api.pools(cluster))
    .filter(({ status }) => !['deleting', 'warning', 'locked'].includes(status))
    .map(({ name }) => formatKey({ cluster, name }))
    .filter((key) => key !== id && !removal.toBeRemoved.includes(key));
  if (replacing) {
    const outage = others.length === 0 ? `, and shut down cluster ${clusterId} meanwhile` : '';
    return [{ id, holdsData: true, loss: `its nodes before there are new ones, as its name is fixed${outage}` }];
  }
  const loss = `the last pool of cluster ${clusterId}, which shuts the cluster down`;
  return [{ id: clusterId, holdsData: true, loss, sparedBy: others }];
}
