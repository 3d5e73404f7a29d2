// Fetches what a group's operation only points to: its members' own operations.
import pMap from 'p-map';
import type { DavitClient } from '../../shared/client/index.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { applies, type Change, locks, type Operation } from '../../shared/model/operation.ts';
import type { MemberOperations } from '../render/group/members.ts';

const concurrency = 6;

/** The group's operation has ended, so a request that fails must not hide its result. */
const orReason = (error: unknown) => (error instanceof DavitError ? error.message : Promise.reject(error));

/** A write shows only errors and charts' notes, so it need not fetch each of 2,000 members. */
async function membersToFetch(group: Operation, davit: DavitClient): Promise<Change[]> {
  const told = group.changes.filter(({ action, status }) => action !== 'unchanged' || status === 'failed');
  if (!locks(group.action)) return told;
  const resource = applies(group.action) && told.length > 0 ? await davit.get(group.resource).catch(orReason) : '';
  const members = typeof resource === 'string' ? [] : (resource.members ?? []);
  const charts = new Set(members.filter(({ chart }) => chart).map(({ name }) => name));
  return told.filter(({ id, status }) => status === 'failed' || charts.has(id));
}

export async function fetchMemberOperations(group: Operation, davit: DavitClient): Promise<MemberOperations> {
  const operations: MemberOperations = new Map();
  async function fetchOne({ id, operation }: Change): Promise<void> {
    if (operation) operations.set(id, await davit.operation(operation).catch(orReason));
  }
  await pMap(await membersToFetch(group, davit), fetchOne, { concurrency });
  return operations;
}
