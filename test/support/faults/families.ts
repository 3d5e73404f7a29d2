import type { Call, Fault, Way } from './wire.ts';

/** Makes the faults to try from the calls of one undisturbed step. */
export type Family = (listed: Call[]) => Fault[];

/** What DAVIT_FAULTS is matched against, after the step. */
export const describeFault = ({ calls, way, meanwhile }: Fault): string =>
  `${calls} ${way}${meanwhile ? `, ${describeFault(meanwhile)}` : ''}`;

const each = (listed: Call[], way: Way): Fault[] => listed.map(({ name, writes }) => ({ calls: [name], way, writes }));
const byApi = ({ name }: Call) => name.startsWith('api ');

/**
 * A read changes nothing, which spares runs: all of a step's are delivered twice in one, an outage after a read is that
 * after the write before it, and a read from AWS fails in the same words before and after.
 */
export function faultsOf(listed: Call[]): Fault[] {
  const single = listed.flatMap(({ name, writes, aws }): Fault[] => {
    const ways = writes ? ['before', 'after', 'twice', 'outage'] : aws ? ['after'] : ['before', 'after'];
    return ways.map((way) => ({ calls: [name], way, writes }));
  });
  const reads = listed.flatMap(({ name, writes }) => (writes ? [] : name));
  // Only where an object is at stake. They come last, as each ends its life early.
  const abandoned = listed
    .filter(({ name, writes, aws }) => writes && (!aws || / (object|resource) /.test(name)))
    .map(({ name }) => ({ calls: [name], way: 'outage', givesUp: true }));
  return [...single, ...(reads.length > 0 ? [{ calls: reads, way: 'twice' }] : []), ...abandoned];
}

/** For steps after which the user cannot simply delete the resource, or which leave no object at stake. */
export const retriedFaults: Family = (listed) => faultsOf(listed).filter(({ givesUp }) => !givesUp);

/** A cancel arrives just before each call of the execution. */
export const cancels: Family = (listed) =>
  each(
    listed.filter((call) => !byApi(call)),
    'cancel',
  );

/** The engine looks for a cancel only in the operation's item, so cancels between two calls to that item are alike. */
export const distinctCancels: Family = (listed) =>
  cancels(listed.filter(({ name, writes, aws }) => name.includes(' operation ') || (writes && !aws)));

/** A cancel arrives as Plan begins, and each of its own calls is broken. */
export const brokenCancels: Family = (listed) => {
  const [cancel] = cancels(listed.filter(({ name }) => name.startsWith('plan ')));
  const read = { name: 'meanwhile api GetItem operation #1', writes: false, aws: true };
  const write = { name: 'meanwhile api PutItem operation #1', writes: true, aws: true };
  const faults = [...faultsOf([read, write]), ...each([write], 'late'), ...each([write], 'after the end')];
  return cancel ? faults.filter(({ way }) => way !== 'outage').map((meanwhile) => ({ ...cancel, meanwhile })) : [];
};

/** Copies of AWS's writes, which are conditional, share one run after the end. Each of a provider's has its own. */
export const lateCopies: Family = (listed) => {
  const writes = listed.filter((call) => call.writes);
  const toAws = writes.filter(({ aws }) => aws).map(({ name }) => name);
  return [
    ...each(writes, 'late'),
    ...each(
      writes.filter(({ aws }) => !aws),
      'after the end',
    ),
    ...(toAws.length > 0 ? [{ calls: toAws, way: 'after the end' as const }] : []),
  ];
};

/** A request is held back at each of its calls, while its duplicate is accepted and runs to the end. */
export const slowDuplicates: Family = (listed) => each(listed.filter(byApi), 'overtaken');

/** From each of its writes on, the table takes no writes: for a few attempts, and until the execution has given up. */
export const refusedWrites: Family = (listed) => {
  const writes = listed.filter((call) => call.table && call.writes);
  return [...each(writes, 'briefly read-only'), ...each(writes, 'read-only')];
};
