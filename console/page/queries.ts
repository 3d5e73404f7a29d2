// What the page reads, and how often it reads that again. A hidden tab reads nothing.
import { QueryClient, useQuery } from '@tanstack/react-query';
import pMap from 'p-map';
import { useRef } from 'react';
import { isFinished, type Operation } from '../../shared/model/operation.ts';
import type { ResourceSummary } from '../../shared/model/resource.ts';
import type { Reads } from '../protocol.ts';
import { type CallError, call } from './calls.ts';

export const queryClient = new QueryClient({
  // The client has retried already. Loopback works while the browser calls itself offline.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
});

export interface Reading<Data> {
  data: Data | undefined;
  readAt: number;
  /** Why the last reading failed. `data` is then from an earlier one, if any. */
  error: CallError | null;
  /** The milliseconds between readings, or false if the data no longer changes. */
  interval: number | false;
}

const retryMs = 3000;

function useReading<Data>(
  queryKey: unknown[],
  read: (signal: AbortSignal) => Promise<Data>,
  intervalOf: (data: Data) => number | false,
  enabled = true,
): Reading<Data> {
  const query = useQuery<Data, CallError>({
    queryKey,
    queryFn: ({ signal }) => read(signal),
    enabled,
    refetchInterval: ({ state: { data, error } }) => (error || data === undefined ? retryMs : intervalOf(data)),
  });
  const { data, dataUpdatedAt: readAt, errorUpdatedAt } = query;
  // A query without data forgets its error during each new try, which would make the message flicker.
  const lastError = useRef(query.error);
  lastError.current = query.error ?? (errorUpdatedAt > readAt ? lastError.current : null);
  return { data, readAt, error: lastError.current, interval: data !== undefined && intervalOf(data) };
}

function useCall<Name extends keyof Reads>(
  name: Name,
  input: Reads[Name][0],
  intervalOf: (data: Reads[Name][1]) => number | false = () => false,
): Reading<Reads[Name][1]> {
  const read = (signal: AbortSignal) => call(name, input, signal) as Promise<Reads[Name][1]>;
  return useReading([name, input], read, intervalOf);
}

export const isBusy = ({ status }: { status: ResourceSummary['status'] | null }): boolean =>
  status === 'applying' || status === 'deleting' || status === 'importing';

/** Every item costs a read of the table, so a long list is read less often: 2,000 items each 20 seconds. */
const paced = (items: number, busy: boolean) => Math.max(busy ? 1000 : 3000, items * 10);

export const useAbout = () => useCall('about', {});

export const useResources = (prefix: string) =>
  useCall('list', { prefix }, (items) => paced(items.length, items.some(isBusy)));

export const useResource = (name: string) =>
  useCall('get', { name }, (resource) => paced(resource.objectCount, isBusy(resource)));

export const useHistory = (name: string) => useCall('history', { name }, (items) => paced(items.length, false));

export const useRevisions = (name: string) => useCall('revisions', { name }, () => paced(0, false));

export const useRevision = (name: string, revision: number) => useCall('revision', { name, revision });

export const useDiff = (name: string, from: number, to: number) => useCall('diff', { name, from, to });

/** `revision` is the resource's current one, so that the content is read again after an apply. */
export const useDeclared = (name: string, id: string, revision: number | null) =>
  useReading(
    ['declared', name, id, revision],
    (signal) => call('declared', { name, id }, signal),
    () => false,
  );

/**
 * While the operation runs, the server holds each request until the operation changes. A browser has only six
 * connections to hold, so a view that may show many operations polls instead.
 */
export function useOperation(id: string | undefined, how: 'hold' | 'poll' = 'hold'): Reading<Operation> {
  const queryKey = ['operation', id];
  function read(signal: AbortSignal) {
    const { data, error } = queryClient.getQueryState<Operation>(queryKey) ?? {};
    return call('operation', { id: id ?? '', after: error || how === 'poll' ? undefined : data?.version }, signal);
  }
  const whileRunning = how === 'hold' ? 200 : 1000;
  // A finished plan still changes once, when someone applies it.
  const intervalOf = ({ status, expiresAt, appliedBy, changes }: Operation) =>
    isFinished(status) ? Boolean(expiresAt && !appliedBy) && paced(changes.length, false) * 5 : whileRunning;
  return useReading(queryKey, read, intervalOf, id !== undefined);
}

/** The members' own operations, which hold the changes to objects. They are read once the group's has ended. */
export function useMemberOperations({ id, ofGroup, status, changes }: Operation): Reading<Operation[]> {
  const members = ofGroup && isFinished(status) ? changes : [];
  const ids = members.flatMap(({ operation, action }) => (operation && action !== 'unchanged' ? operation : []));
  const readOne = (member: string) =>
    queryClient.fetchQuery({
      queryKey: ['operation', member],
      queryFn: () => call('operation', { id: member }),
      staleTime: ({ state: { data } }) => (data && isFinished(data.status) ? Number.POSITIVE_INFINITY : 0),
    });
  return useReading(
    ['members', id, ids],
    (signal) => pMap(ids, readOne, { concurrency: 4, signal }),
    () => false,
  );
}
