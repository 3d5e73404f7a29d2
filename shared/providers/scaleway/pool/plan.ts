import { DavitError, problemsError } from '../../../model/errors.ts';
import type { Diff, Proposal } from '../../../model/remote-object.ts';
import type { Cluster } from '../api/answers.ts';
import { parseId, regionOfZone } from '../ids.ts';
import type { Account } from '../provider.ts';
import { compared, isAtLeast, versionOf } from './differences.ts';
import { checkNodeType } from './node-type.ts';
import { liveSpec, type Spec } from './spec.ts';

const tooSmall = /^(?:dev1_s|play2_pico|stardust.*)$/;

export async function diff(
  account: Account,
  { desired: { body }, known: reference, forceReplace }: Proposal<Spec>,
): Promise<Diff> {
  const pool = reference.uid === undefined ? undefined : await account.api.pool(parseId(reference.uid));
  if (!pool) return { action: 'create', fields: [], ...(await checkCreate(account, body)) };
  const live = liveSpec(pool);
  const { fields, forcedBy } = compared(body, live);
  if (forcedBy.length > 0 || forceReplace) {
    const checked = await checkCreate(account, body);
    account.warn(
      `Pool ${body.name} has to be deleted before Scaleway can say whether it accepts the new one. Change or leave out its name, and the new one is made first.`,
    );
    return { action: 'replace', fields, forcedBy, ...checked };
  }
  if (fields.some(({ path }) => path === '/version')) {
    const { version } = await hostCluster(account, body);
    // A version such as 1.34 stands for any of its patch releases.
    if (!`${version}.`.startsWith(`${body.version}.`)) throw problemsError([otherVersion(body, version)]);
    account.warn(
      `Scaleway upgrades pool ${body.name} by replacing its nodes, as upgradePolicy allows, and drains them itself.`,
    );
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
async function checkCreate(account: Account, spec: Spec): Promise<Pick<Diff, 'unchecked' | 'uncheckable'>> {
  const { type, version } = await hostCluster(account, spec);
  const { region } = parseId(spec.clusterId);
  const { zone, nodeType, containerRuntime = 'containerd' } = spec;
  const problems = isAtLeast(version, spec.version) ? [] : [otherVersion(spec, version)];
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
  const unchecked = await checkNodeType(account, spec);
  return unchecked ? { unchecked, uncheckable: true } : {};
}

/** Scaleway makes a pool at its cluster's version, and upgrades it to no other. */
const otherVersion = (spec: Spec, version: string) =>
  `properties.version: is ${spec.version}, but a pool can only be given its cluster's version, which is ${version}`;
