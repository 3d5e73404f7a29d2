import { type DavitError, type Failure, isTransient } from '../../model/errors.ts';
import type { Waiting } from '../../model/operation.ts';
import type { Progress } from '../../model/progress.ts';
import type { NotYet, Replan } from '../../model/remote-object.ts';
import { concurrency, inParallel } from './in-parallel.ts';
import type { Session } from './session.ts';

/** No work begins later than this into an invocation, so that the invocation ends in time and a cancel is seen. */
export const budgetMs = 10_000;
/**
 * How long the function itself keeps trying, by the number of Wait states so far. After those, the wait is evidently long,
 * and not worth a function's time. A Namespace or a CRD takes some seconds to go, so a deletion spends its time at once.
 */
const recheckMs = { deletion: [6000], other: [2000, 2000, 2000] };
const longestPauseMs = 250;
const reportMs = 400;

export type Outcome = { state: 'done' } | NotYet | Replan;
export const done = { state: 'done' } as const;

/** An object that has to wait. `failure` is set if a transient error is the cause. */
export interface Held extends Waiting {
  delay?: number;
  failure?: Failure;
}

export const heldBy = (id: string, { message, failure, delay }: DavitError): Held => ({
  id,
  reason: message,
  failure,
  delay,
});

export interface Batch<Item> {
  /** The items that are still to do, of `total`. */
  items: Item[];
  total: number;
  /** For the progress message, such as "Creating". */
  activity: string;
  /** Does the reads that a pass can share, and gives the work for one item. */
  prepare(items: Item[]): Promise<(item: Item) => Promise<Outcome>>;
}

export type BatchResult =
  | { state: 'complete' | 'replan' | 'cancelled' }
  | { state: 'interrupted'; offset: number }
  | { state: 'waiting'; held: Held[] };

export function waitingMessage([first, ...others]: Waiting[]): string {
  return `${first?.id}: ${first?.reason}${others.length > 0 ? ` (and ${others.length} more)` : ''}`;
}

/** Works through the items concurrently, and tries those that wait again for a moment before giving up the function. */
export async function runBatch<Item extends { id: string }>(
  session: Session,
  { offset = 0, round = 0, restoring, left }: Progress,
  { items, total, activity, prepare }: Batch<Item>,
): Promise<BatchResult> {
  const { clock } = session.services;
  const pending = new Set(items);
  let reportedAt = clock.now();

  async function report(message: string, waiting?: Waiting[]): Promise<void> {
    if (clock.now() - reportedAt < reportMs) return;
    reportedAt = clock.now();
    await session.report(message, waiting);
  }

  async function pass(todo: Item[]): Promise<BatchResult> {
    const work = await prepare(todo);
    const held: Held[] = [];
    // Errors are kept until the requests in flight have ended, as Finish must not free the lock under them.
    const errors: unknown[] = [];
    let early: BatchResult | undefined;
    let untried: Item | undefined;

    async function attempt(item: Item, position: number): Promise<void> {
      const { cancelRequested, result } = session.operation;
      if (result || (cancelRequested && !restoring)) early ??= { state: 'cancelled' };
      if (clock.now() - session.startedAt > budgetMs && position >= concurrency) untried ??= item;
      if (early || untried || errors.length > 0) return;
      try {
        const outcome = await work(item);
        if (outcome.state === 'done') pending.delete(item);
        else if (outcome.state === 'replan') early = outcome;
        else
          held.push({
            id: item.id,
            reason: outcome.reason,
            delay: outcome.delay ?? session.type.readiness?.pollSeconds,
          });
        if (held.length === 0) await report(`${activity}: ${total - pending.size} of ${total}`);
      } catch (error) {
        if (!isTransient(error)) return void errors.push(error);
        held.push(heldBy(item.id, error));
        // Throttling and network failures hit every object alike, so there is no point in trying the rest now.
        if (error.code !== 'ServiceInternalError') early = { state: 'waiting', held };
      }
    }
    await inParallel(session.services, todo, attempt);

    if (errors.length > 0) throw errors[0];
    if (early) return early;
    if (untried) return { state: 'interrupted', offset: [...pending].indexOf(untried) };
    return pending.size === 0 ? { state: 'complete' } : { state: 'waiting', held };
  }

  let result = await pass(items.slice(offset));
  const waitingSince = clock.now();
  const patience = recheckMs[left.notGone > 0 ? 'deletion' : 'other'][round] ?? 0;
  const until = Math.min(waitingSince + patience, session.startedAt + budgetMs, Date.parse(session.operation.deadline));
  while (result.state === 'waiting') {
    // The longer the wait has lasted, the less a late look matters.
    const pause = round === 0 ? Math.min(20 + (clock.now() - waitingSince) / 4, longestPauseMs) : longestPauseMs;
    if (clock.now() + pause >= until || result.held.every((held) => held.delay)) break;
    await report(waitingMessage(result.held), result.held);
    await clock.sleep(pause);
    result = await pass([...pending]);
  }
  return result;
}
