import { DavitError } from '../../../model/errors.ts';
import type { Diff, NotYet, Proposal } from '../../../model/remote-object.ts';
import type { Answer } from '../api/client.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import type { Served } from '../api/discovery.ts';
import { missingPrerequisite, whyUnchecked } from '../api/prerequisites.ts';
import { messageOf, refusal, statusOf } from '../api/status.ts';
import { marked, Writes } from '../api/writes.ts';
import type { Declared } from '../expand.ts';
import { changesTo } from '../fields/diff.ts';
import { estimate } from '../fields/merge.ts';
import { warnOfRollout } from '../machine-configs/warnings.ts';
import { parseId } from '../object-id.ts';
import { versionOf } from '../read.ts';
import { diffCreate } from './diff-create.ts';
import { dryRunUpdate } from './dry-run.ts';
import { allocationsRefused, enabledByApply, pruningAdvice } from './enablers.ts';
import { forcing, immutableFields } from './immutable.ts';
import { type Update, updateOf } from './update-steps.ts';

const moved: NotYet = { state: 'not-yet', reason: 'it changed while it was being planned' };

/** Finds out with server-side dry runs what applying a declaration would change. */
export async function diff(cluster: Cluster, proposal: Proposal<Declared>): Promise<Diff | NotYet> {
  const { desired, known: reference } = proposal;
  if (reference.uid === undefined) return diffCreate(cluster, proposal);
  const { apiVersion, kind } = desired.body.object;
  const served = await cluster.discovery.exact(apiVersion, kind);
  const live = await cluster.get(parseId(desired.id), 'whole', served);
  if (live?.metadata.uid !== reference.uid) return moved;
  const found = await diffLive(cluster, proposal, live, served);
  if ('fields' in found) warnOfRollout(cluster, live, found);
  return found;
}

async function diffLive(
  cluster: Cluster,
  proposal: Proposal<Declared>,
  live: LiveObject,
  served: Served | undefined,
): Promise<Diff | NotYet> {
  const { desired, known: reference } = proposal;
  const { id, body: declared } = desired;
  const { object, definedBy } = declared;
  const locally = (unchecked: string, update = updateOf(declared, live, reference)): Diff => {
    const fields = changesTo(live, estimate(live, update.object, update.stray), cluster.declaredSensitive, object);
    return { action: fields.length > 0 ? 'update' : 'unchanged', fields, unchecked };
  };
  if (!served) return locally(`${object.apiVersion} is not served yet`);

  const dryRuns = new Writes(cluster, served, 'dry run');
  if (proposal.forceReplace)
    return diffReplacement(cluster, dryRuns, proposal, live, updateOf(declared, live, reference));

  const { update, answer, kept } = await dryRunUpdate(dryRuns, declared, live, reference);
  if (answer.ok) {
    const fields = changesTo(live, answer.body, cluster.declaredSensitive, object);
    const raced =
      fields.length > 0 && (answer.body as LiveObject).metadata.resourceVersion !== live.metadata.resourceVersion;
    // If the object changed between the read and the dry run, it is planned again, so that a controller's write is not
    // shown as our change.
    if (raced && changesTo(live, (await cluster.get(parseId(id), 'whole', served)) ?? {}).length > 0) return moved;
    if (kept.length > 0) cluster.warn(`${id}: omitted fields that cannot change in place keep their live values.`);
    return fields.length > 0 ? { action: 'update', fields } : { action: 'unchanged', fields, version: versionOf(live) };
  }
  if (failedPrecondition(answer)) return moved;

  const enabled = await enabledByApply(cluster, proposal, answer, live);
  if (enabled) return { ...locally('', update), ...enabled };
  const blamed = immutableFields(answer, live, object);
  if (blamed) return diffReplacement(cluster, dryRuns, proposal, live, update, blamed);

  const redefined = definedBy && (await proposal.changes(definedBy)) ? 'its CRD changes first' : undefined;
  const unchecked = whyUnchecked(answer) ?? redefined;
  if (unchecked) return locally(unchecked, update);
  const { code, message } = refusal(id, answer);
  // Webhooks and policies have no standard wording for "immutable", so the test is whether a new object would be
  // accepted.
  const replaceable = code === 'InvalidRequest' && (await dryRuns.post(marked(object, reference.mark))).status === 409;
  const replacing = ` A new object would be accepted: to replace this one, apply with forceReplace (--replace ${id}).`;
  throw new DavitError(code, message + (replaceable ? replacing : await pruningAdvice(cluster, proposal, answer)));
}

/**
 * Plans a replacement, and checks that the new object can be created, because the old one is deleted first. `blamed`
 * lists the immutable fields.
 */
async function diffReplacement(
  cluster: Cluster,
  dryRuns: Writes,
  proposal: Proposal<Declared>,
  live: LiveObject,
  update: Update,
  blamed: string[] = [],
): Promise<Diff> {
  const {
    id,
    body: { object },
  } = proposal.desired;
  const successor = await dryRuns.post(marked(object, proposal.known.mark));
  const unchecked = missingPrerequisite(successor);
  const accepted = successor.ok || successor.status === 409 || unchecked || wantsOnlyWhatItHas(successor, live);
  const caveat = accepted ? { unchecked } : await enabledByApply(cluster, proposal, successor);
  if (!caveat) throw refusal(`${id} would have to be replaced, but the new object cannot be made`, successor);
  const forcedBy = forcing(blamed, changesTo(live, estimate(live, update.object, update.stray)));
  // The new object is made as declared, so ignored fields lose their live values.
  const fields = changesTo(live, estimate(live, object, update.stray), cluster.declaredSensitive, object);
  return { action: 'replace', fields, forcedBy, ...caveat };
}

/** Whether a write failed a precondition, because the object is gone, has been recreated or has changed. */
export function failedPrecondition(answer: Answer): boolean {
  return (
    answer.status === 409 || (statusOf(answer).details?.causes ?? []).some(({ field }) => field === 'metadata.uid')
  );
}

/** Whether the new object is refused only for what the old one still has: its ports, or its place in a quota's count. */
function wantsOnlyWhatItHas(answer: Answer, live: LiveObject): boolean {
  const allocations = allocationsRefused(answer, live);
  if (allocations.length > 0) return allocations.every(Boolean);
  const [, requested] = /exceeded quota: .*?requested: (\S+), used/.exec(messageOf(answer)) ?? [];
  return (
    requested
      ?.split(',')
      .every((one) => /^(count\/\S+|pods|services|configmaps|secrets|persistentvolumeclaims)=1$/.test(one)) ?? false
  );
}
