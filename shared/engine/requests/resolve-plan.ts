// A command that applies a reviewed plan takes its request from that plan. Plan later checks that the plan still holds.
import { type Declare, declarationSchema, type Remove } from '../../model/command.ts';
import { DavitError } from '../../model/errors.ts';
import { readInput } from '../../model/input/read-input.ts';
import { isSameJson } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import { splitOperationId } from '../../model/names.ts';
import { isFinished } from '../../model/operation.ts';
import { changesToLasting, type Options } from '../../model/options.ts';
import type { BlobId } from '../../store/blobs.ts';
import type { OperationRecord, Request, Revision } from '../../store/records.ts';
import { declaredType } from '../catalog.ts';
import { checkUnused, writtenSince } from '../stale-plan.ts';
import { type Context, noRequest, type Resolved, resolved, typeAndConnection } from './request.ts';
import { resolveDeclaration } from './resolve-declaration.ts';

export async function resolvePlan(context: Context, id: string, command: Declare | Remove): Promise<Resolved> {
  const { name, existing } = context;
  const plan = await applicablePlan(context, id, command);
  const { type, connection, goal, options, after } = plan.request;
  const { revisionMessage, restores, planOf } = plan;
  const shown = { approvedPlan: id, revisionMessage, restores, ...(planOf === 'rollback' && { action: planOf }) };

  if (command.kind === 'declare' && command.onlyDeletions) {
    const declared = await resolveDeclaration(context, command.body, command.keepOptions);
    return { ...declared, shown: { approvedPlan: id, revisionMessage, onlyDeletions: true } };
  }
  if (plan.approximate) {
    const cause = `The plan ${id} is approximate, so it cannot be applied.`;
    throw new DavitError(
      'InvalidRequest',
      `${cause} Apply without a plan, or set showForeignValues on the connection.`,
    );
  }

  const isCurrent = after === existing?.lastOperation;
  if (isCurrent && !existing && goal.kind === 'remove') {
    return { request: noRequest, timeoutSeconds: 0, nothingToDo: plan.warnings.join(' '), shown };
  }
  // Any other stale plan fails as an operation. These leave no request that one could be made of.
  const isOther = existing
    ? existing.type !== type || (existing.connection || connection) !== connection
    : goal.kind === 'remove';
  if (isOther) throw writtenSince(id, name, existing);

  const given =
    command.kind === 'remove' ? checkRemoval(plan, command) : await checkDeclaration(context, plan, command);
  const forgets = goal.kind === 'remove' && goal.retain;
  const place = forgets ? undefined : typeAndConnection(context, { type, connection });
  const own = { ...options, ignoreSuspension: given?.ignoreSuspension };
  return { ...resolved(context, place ?? [declaredType(context, type), connection], own, goal), shown };
}

async function applicablePlan(context: Context, id: string, { kind }: Declare | Remove): Promise<OperationRecord> {
  const { name, store, clock } = context;
  const invalid = (cause: string) => new DavitError('InvalidRequest', cause);
  // The ID alone decides this, so that a caller learns nothing of a resource that it may not read.
  const owner = splitOperationId(id)?.resource;
  if (owner !== name) throw invalid(`The plan ${id} belongs to another resource, ${owner}, and not to ${name}.`);

  const { value: plan } = await store.operations.get(id);
  if (!plan) throw new DavitError('NotFound', `There is no plan ${id}. It may have expired long ago. Plan again.`);
  if (plan.action !== 'plan') throw invalid(`${id} is not a plan. Its action is ${plan.action}.`);
  if (plan.policy.preview) throw invalid(`The plan ${id} previews a stack, so it cannot be applied. Deploy the stack.`);
  if (!isFinished(plan.status)) throw new DavitError('ResourceConflict', `The plan ${id} is still being made.`);
  if (plan.status !== 'succeeded') {
    throw invalid(`The plan ${id} ${plan.status === 'failed' ? 'failed' : 'was cancelled'}, so it cannot be applied.`);
  }
  checkUnused(plan, context.id);
  if (!plan.expiresAt) throw invalid(`The plan ${id} is from a version of Davit that applied no plans. Plan again.`);
  if (Date.parse(plan.expiresAt) <= clock.now()) {
    const cause = `The plan ${id} expired at ${plan.expiresAt}, ${limits.planDays} days after it was made.`;
    throw new DavitError('ResourceConflict', `${cause} Plan again.`);
  }
  if (plan.planOf === 'import') throw invalid(`${id} is the plan of an import. Run the import itself.`);
  if ((plan.planOf === 'delete') !== (kind === 'remove')) {
    const [what, verb] = kind === 'remove' ? ['is not', 'apply'] : ['is', 'delete'];
    throw invalid(`${id} ${what} the plan of a deletion. Carry it out with "davit ${verb} ${name} --plan ${id}".`);
  }
  return plan;
}

function checkRemoval({ id, request }: OperationRecord, { retain, deleteAdopted, options }: Remove): Options {
  const planned = request.goal.kind === 'remove' ? request.goal : undefined;
  const others = [retain && !planned?.retain && 'retain', deleteAdopted && !planned?.deleteAdopted && 'deleteAdopted'];
  refuseOptions(id, [...others.flatMap((other) => other || []), ...otherOptions(request, options)]);
  return options;
}

/** A body changes nothing about the plan. It only has to be what the plan was made from. */
async function checkDeclaration(context: Context, plan: OperationRecord, { body, keepOptions }: Declare) {
  const { id, request } = plan;
  const given = readInput(declarationSchema, body ?? {});
  refuseOptions(id, otherOptions(request, given.options));
  const { properties, type, connection = request.connection } = given;
  const otherFiles = (what: string) =>
    new DavitError('ResourceConflict', `The plan ${id} was made from other files: ${what}. Plan again with these.`);
  if (connection !== request.connection) throw otherFiles(`it is for the connection ${request.connection}`);
  // The revision of a stale plan may be gone.
  if ((properties ?? type) === undefined || request.after !== context.existing?.lastOperation) return given.options;

  const sent = (await resolveDeclaration(context, { ...given, connection }, keepOptions)).request;
  const propertiesIn = async (revision: BlobId<Revision>) => (await context.store.blobs.get(revision)).properties;
  const same =
    sent.type === request.type &&
    sent.goal.kind === 'declare' &&
    request.goal.kind === 'declare' &&
    isSameJson(await propertiesIn(sent.goal.revision), await propertiesIn(request.goal.revision));
  if (!same) throw otherFiles('the properties differ, or the default namespace does');
  // Bare manifests say nothing of options, but a whole declaration also speaks by leaving one out.
  const left = keepOptions ? [] : changesToLasting(request.options, sent.options).map(({ path }) => path.slice(1));
  if (left.length > 0) throw otherFiles(`it sets ${left.join(' and ')}, and these do not`);
  return given.options;
}

/** The names of the given options that the plan does not have with the same value. */
function otherOptions({ options }: Request, { ignoreSuspension: _, timeouts, ...given }: Options = {}): string[] {
  const differing = (asked: object = {}, planned: object = {}) =>
    Object.entries(asked)
      .filter(([key, value]) => value !== undefined && !isSameJson(value, planned[key as keyof object] ?? false))
      .map(([key]) => key);
  return [
    ...differing(given, { ...options, wait: options.wait ?? true }),
    ...differing(timeouts, options.timeouts).map((key) => `timeouts.${key}`),
  ];
}

function refuseOptions(id: string, names: string[]): void {
  if (names.length === 0) return;
  const cause = `The plan ${id} was made with other options: ${names.join(', ')}.`;
  throw new DavitError('ResourceConflict', `${cause} A plan carries its own, so leave them out, or plan again.`);
}
