// Asks the server for the plan of one resource of a stack.
import { type DavitClient, OperationError, type Previewing } from '../../shared/client/index.ts';
import { DavitError, type ErrorCode, someOf } from '../../shared/model/errors.ts';
import type { Operation } from '../../shared/model/operation.ts';
import { fetchMemberOperations } from '../commands/member-operations.ts';
import { type Contents, type Declared, declarationOf, missingAsset } from './declared.ts';
import { type Item, notCheckable, type Outcome, withoutOperation } from './item.ts';
import { holdsMarker, type LateValue, type Value, withValues } from './late-values.ts';
import { commonOutcome, standIns, withoutSecretStandIns } from './stand-ins.ts';
import { mappingOf } from './template.ts';

/** A request that is refused fails its own resource. A server that cannot be used ends the whole preview. */
async function outcomeOf(davit: DavitClient, name: string, plan: () => Promise<Operation>): Promise<Outcome> {
  const operation = await plan().catch((error) => {
    if (error instanceof OperationError) return error.operation;
    if (!(error instanceof DavitError) || ['NetworkFailure', 'InvalidCredentials'].includes(error.code)) throw error;
    return withoutOperation(name, error.failure);
  });
  return { operation, members: operation.ofGroup ? await fetchMemberOperations(operation, davit) : undefined };
}

/** The refusals that a stand-in can cause by itself. */
const byStandIn: (ErrorCode | undefined)[] = ['InvalidRequest', 'NotFound', 'NotUpdatable', 'Protected', 'DataLoss'];

interface Circumstances extends Pick<Previewing, 'provisional'> {
  valueFor(late: LateValue): Value | undefined;
  /** The names of the connections that the deployment adds. */
  connections: string[];
}

/** The connection that the server has refused as unknown, if the deployment adds it. */
function addedConnection({ error }: Operation, added: string[]): string | undefined {
  if (error?.code !== 'InvalidRequest') return undefined;
  const [, missing] = /there is no [\w ]*connection called "?([\w.-]*[\w-])/.exec(error.message) ?? [];
  if (missing) return added.find((name) => name === missing || holdsMarker(name)) && missing;
  return /^connection: .* Declare one/.test(error.message) ? added[0] : undefined;
}

export async function planDeclared(
  davit: DavitClient,
  resource: Declared,
  circumstances: Circumstances,
): Promise<Item> {
  const { path, name, stackId, family, deployed } = resource;
  const { valueFor, connections, provisional } = circumstances;
  const lates = family.values.within(resource.properties);
  const known = new Map(lates.map((late) => [late.marker, valueFor(late)]));
  const unknown = lates.flatMap((late) => (known.get(late.marker) === undefined ? late.name : []));
  const filled = (standIn?: string) =>
    mappingOf(
      withValues(resource.properties, (marker) => (known.has(marker) ? (known.get(marker) ?? standIn) : undefined)),
    );
  const planWith = (standIn?: string) =>
    outcomeOf(davit, name, async () =>
      davit.plan(name, await declarationOf(resource, filled(standIn)), { stack: stackId, provisional }),
    );

  async function plan(): Promise<Outcome> {
    if (resource.unchecked) return notCheckable(name, resource.unchecked);
    const asset = missingAsset(resource);
    if (asset) return notCheckable(name, `Its ${asset} is no asset of the app, and a preview does not read S3.`);

    const [one, other] = await Promise.all(unknown.length > 0 ? standIns.map(planWith) : [planWith()]);
    const outcome = one as Outcome;
    const added = addedConnection(outcome.operation, connections);
    if (added) return notCheckable(name, `The deployment adds its connection, ${added}.`);
    if (!other) return withoutSecretStandIns(outcome);

    const failed = [outcome, other].find(({ operation }) => operation.status !== 'succeeded');
    if (failed && !byStandIn.includes(failed.operation.error?.code)) {
      return { operation: { ...failed.operation, changes: [], summary: {}, hooks: undefined } };
    }
    const common = failed ? undefined : commonOutcome(outcome, other);
    return common ?? notCheckable(name, `It needs ${someOf(unknown)}, which only the deployment can give.`);
  }

  const { Connection } = filled();
  const connection = deployed?.connection ?? (typeof Connection === 'string' ? Connection : undefined);
  return { path, name, stackId, connection, fate: deployed ? 'kept' : 'added', ...(await plan()) };
}

/** The most names that fit the route's parameter. */
const mostAlsoDeleted = 30;

export async function planRemoved(
  davit: DavitClient,
  { path, name, stackId, deployed }: Contents['removed'][number],
  alsoDeleted: string[],
): Promise<Item> {
  // A Delete carries the options of the last deployment, and Davit keeps consent only on that operation.
  const last = deployed.operation ? await davit.operation(deployed.operation).catch(() => undefined) : undefined;
  const how = {
    stack: stackId,
    allowDataLoss: last?.consent?.allowDataLoss === true,
    alsoDeleted: alsoDeleted.filter((other) => other !== name).slice(0, mostAlsoDeleted),
  };
  const outcome = await outcomeOf(davit, name, () => davit.planDelete(name, how));
  return { path, name, stackId, connection: deployed.connection, fate: 'removed', ...outcome };
}
