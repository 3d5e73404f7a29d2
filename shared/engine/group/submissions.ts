// What a group asks of a member: the command, the options that it hands down, and the policy.
import type { Command } from '../../model/command.ts';
import { problemsError } from '../../model/errors.ts';
import { fillMember } from '../../model/group/fill.ts';
import type { Moves, PlannedMember } from '../../model/group/members.ts';
import { type Options, storable } from '../../model/options.ts';
import type { Policy } from '../../model/policy.ts';
import { united } from '../../model/sensitive-fields/rules.ts';
import type { BlobId } from '../../store/blobs.ts';
import type { MemberRequest } from '../../store/records.ts';
import { overlay } from '../requests/request.ts';
import { storedMembers } from '../revisions/members.ts';
import { withSafeguards } from '../revisions/safeguards.ts';
import type { MemberSubmission } from './member-operations.ts';
import type { Rollout } from './rollout.ts';

export interface Asked {
  /** Only plan. */
  dryRun?: boolean;
  /** The member's plan to be held to. */
  plan?: string;
  onlyDeletions?: boolean;
  /** The outputs of other members, by `KEY.NAME`. */
  inputs?: Record<string, string>;
  provisional?: boolean;
  /** In place of the moves that the group's plan found. */
  moves?: Moves;
  alsoDeleted?: BlobId<string[]>;
}

/** Members take each other's objects without `adopt`. In a stack, they do so across a change of the logical ID too. */
function policyFor({ name, operation: { policy }, resource }: Rollout, key: string): Policy {
  const id = (policy.manager ?? resource?.manager)?.id ?? `group:${name}`;
  const manager = { id, kind: 'group', entry: key, entryKind: 'key' };
  return { whenBusy: 'queue', whenGuarded: policy.whenGuarded, callerRollsBack: policy.callerRollsBack, manager };
}

function submissionOf(rollout: Rollout, key: string, command: Command, member: MemberRequest): MemberSubmission {
  const { caller, scheduled } = rollout.operation;
  return { action: command.action, caller, scheduled, policy: policyFor(rollout, key), input: { command }, member };
}

export const refreshing =
  (rollout: Rollout, { key }: { key: string }) =>
  async () =>
    submissionOf(rollout, key, { kind: 'refresh', action: 'refresh' }, {});

/** The apply or the delete of a member, or its plan. */
export async function writing(rollout: Rollout, member: PlannedMember, asked: Asked): Promise<MemberSubmission> {
  const { id, request, restores, revisionMessage: message } = rollout.operation;
  const { dryRun, plan, onlyDeletions, inputs = {}, provisional, alsoDeleted, moves: moving = member.moves } = asked;
  const { goal, undoing } = request;
  const moves = moving && (await rollout.services.store.blobs.put(id, moving));
  const common = { moves, undoing, provisional };

  if (member.removed) {
    const retain = member.action === 'release';
    const deleteAdopted = !retain && goal.kind === 'remove' && goal.deleteAdopted === true;
    const options = plan ? {} : removalOptions(rollout, member);
    const command: Command = {
      kind: 'remove',
      action: dryRun ? 'plan' : 'delete',
      retain,
      deleteAdopted,
      options,
      plan,
    };
    return submissionOf(
      rollout,
      member.key,
      { ...command, message },
      { ...common, alsoDeleted, pruned: goal.kind !== 'remove' },
    );
  }

  const filled = fillMember(rollout.services.types, rollout.properties, member, inputs);
  const { type, connection } = member;
  const body =
    plan && !onlyDeletions
      ? undefined
      : {
          type,
          connection,
          properties: filled.properties,
          options: await applyOptions(rollout, member, filled.options),
        };
  const command: Command = {
    kind: 'declare',
    action: dryRun ? 'plan' : 'apply',
    body,
    keepOptions: false,
    plan,
    onlyDeletions,
    message,
  };
  return {
    ...submissionOf(rollout, member.key, command, { ...common, restoring: restores !== undefined }),
    ...(body && filled.problems.length > 0 && { input: { refusal: problemsError(filled.problems).failure } }),
    requestedOutputs: filled.outputs,
  };
}

async function applyOptions(rollout: Rollout, member: PlannedMember, declared: Options): Promise<Options> {
  const { options, goal } = rollout.operation.request;
  const { only: _only, ignoreSuspension: _ignoreSuspension, ...inherited } = options;
  // A revision keeps a member's allowDataLoss or forceReplace, but they were meant for the request that sent them.
  const own: Options = goal.kind === 'declare' && goal.stored ? storable(declared) : declared;
  const stored = await storedMembers(rollout.services.store, rollout.resource);
  const wasProtected = stored.find(({ name }) => name === member.name)?.protect;
  const isLastWave = member.wave >= (rollout.properties.rollout?.length ?? 1) - 1;
  return {
    ...overlay(inherited, own),
    ignore: (inherited.ignore ?? own.ignore) && [...(inherited.ignore ?? []), ...(own.ignore ?? [])],
    sensitive: united(inherited.sensitive, own.sensitive),
    // The group's `protect` covers every member, and its `protect: false` lifts none of a member's own.
    protect: inherited.protect || (own.protect ?? (wasProtected ? undefined : inherited.protect)),
    ...(!isLastWave && { wait: true }),
  };
}

function removalOptions({ operation: { request, policy }, resource }: Rollout, member: PlannedMember): Options {
  const { allowDataLoss, skipHooks, timeouts, drain, drainConnection } = request.options;
  const { protect, deletionPolicy } = withSafeguards(request.options, request.earlier);
  const handedDown = resource?.lastGood?.options;
  // A stack deletes a group whose Create failed. That takes back what the Create made, the members that succeeded too.
  const undoesCreate = policy.callerRollsBack && request.goal.kind === 'remove' && !resource?.lastGood;
  return {
    allowDataLoss,
    skipHooks,
    timeouts,
    // A member has stored what the group's last apply handed down, or else its own choice.
    ...(drain !== handedDown?.drain && { drain }),
    ...(drainConnection !== handedDown?.drainConnection && { drainConnection }),
    protect: !undoesCreate && Boolean(protect || member.protect),
    ...(deletionPolicy === 'retain' && { deletionPolicy }),
  };
}
