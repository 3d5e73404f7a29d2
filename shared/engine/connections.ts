// The connections that stacks declare. They are in the table, so that a stack's rollback does not take them away early.
import type { Connection, Connections } from '../model/connection.ts';
import { count, DavitError, someOf } from '../model/errors.ts';
import { stringifyJson } from '../model/json.ts';
import type { StackPlace } from '../model/stack.ts';
import type { ConnectionClaim, ConnectionsRecord } from '../store/records.ts';
import { type Services, timestamp } from './services.ts';

const recordId = 'all';
/** DynamoDB's item has 400 KB. */
const maxBytes = 380 * 1024;

/** The stored connections, and those of the settings, which win. */
export async function allConnections({ store }: Services, fromSettings: Connections): Promise<Connections> {
  const { value: stored = {} } = await store.connections.get(recordId);
  const newest = Object.entries(stored).flatMap(([name, claims]) =>
    claims.slice(-1).map(({ settings, since }) => [name, { ...settings, changedAt: since }]),
  );
  return { ...Object.fromEntries(newest), ...fromSettings };
}

const claimsOn = (record: ConnectionsRecord = {}, name: string) => (Object.hasOwn(record, name) && record[name]) || [];

const isAt = ({ id, logicalId }: StackPlace, claim: ConnectionClaim) =>
  claim.id === id && claim.logicalId === logicalId;

const othersThan = (place: StackPlace, claims: ConnectionClaim[]) => claims.filter((claim) => !isAt(place, claim));

/** Another logical ID of the same stack takes a connection over, and another stack does so with `adopt`. */
export async function declareConnection(
  { store, clock }: Services,
  place: StackPlace,
  { name, settings, adopt }: { name: string; settings: Connection; adopt?: boolean },
): Promise<void> {
  await store.connections.change(recordId, (record) => {
    const claims = claimsOn(record, name);
    const holder = claims.at(-1);
    const isUpdate = claims.some((claim) => isAt(place, claim));
    if (holder && holder.id !== place.id && !adopt && !isUpdate) {
      const cause = `The connection ${name} is ${holder.logicalId} in the stack ${holder.id}.`;
      throw new DavitError('AlreadyExists', `${cause} Give this one another name, or set Adopt to move it here.`);
    }
    const own: ConnectionClaim = { ...place, settings, since: timestamp(clock.now()) };
    // An update of the stack that the connection is moving out of must not take the connection back.
    const updated =
      holder?.id !== place.id && isUpdate && !adopt
        ? claims.map((claim) => (isAt(place, claim) ? own : claim))
        : [...othersThan(place, claims), own];
    const next = { ...record, [name]: updated.filter(({ abandoned }) => !abandoned) };
    if (Buffer.byteLength(stringifyJson(next)) <= maxBytes) return next;
    const cause = `The settings of all connections together are over ${maxBytes / 1024} KB.`;
    throw new DavitError('ServiceLimitExceeded', `${cause} Keep caCerts in a secret, or shorten the allow lists.`);
  });
}

/** Refuses to remove the last claim on a connection that resources use, unless the settings have that connection too. */
export async function removeConnection(services: Services, place: StackPlace, name: string, fromSettings: Connections) {
  const { connections } = services.store;
  const stored = await connections.get(recordId);
  const claims = claimsOn(stored.value, name);
  const others = othersThan(place, claims);
  if (others.length === claims.length) return;
  const users = others.length > 0 || Object.hasOwn(fromSettings, name) ? [] : await resourcesOn(services, name);
  if (users.length > 0) {
    const abandon = (claim: ConnectionClaim) => (isAt(place, claim) ? { ...claim, abandoned: true } : claim);
    await connections.change(recordId, (record) => ({ ...record, [name]: claimsOn(record, name).map(abandon) }));
    const cause = `The connection ${name} is still used by ${count(users.length, 'resource')}: ${someOf(users)}.`;
    throw new DavitError(
      'ResourceConflict',
      `${cause} Delete them first, or forget them with "davit delete --retain".`,
    );
  }
  const without = (record: ConnectionsRecord = {}) => {
    const next = { ...record, [name]: othersThan(place, claimsOn(record, name)) };
    return Object.fromEntries(Object.entries(next).filter(([, { length }]) => length > 0));
  };
  await connections.change(recordId, without, stored);
}

async function resourcesOn({ store }: Services, connection: string): Promise<string[]> {
  const names = await store.resourceNames();
  const recordOf = await store.resources.getMany(names);
  return names.filter((name) => {
    const resource = recordOf(name).value;
    return resource?.connection === connection || resource?.options.drainConnection === connection;
  });
}
