import pMap from 'p-map';
import { type DavitError, type Failure, isTransient } from '../../model/errors.ts';
import type { Waiting } from '../../model/operation.ts';
import type { NotYet, Replan } from '../../model/resource-type.ts';
import type { Session } from './session.ts';

export const concurrency = 16;
/** No work begins later than this into an invocation, so that it ends in time and a cancel is seen. */
const budgetMs = 10_000;
const recheckMs = 2000;
/** After this many Wait states the wait is evidently long, and not worth a function's time. */
const eagerRounds = 3;
const reportMs = 400;

export type Outcome = { state: 'done' } | NotYet | Replan;
export const done: Outcome = { state: 'done' };

export interface Held extends Waiting {
  delay?: number;
  /** Set if a transient error is the cause. */
  failure?: Failure;
}

export function heldBy(id: string, { message, failure, delay }: DavitError): Held {
  return { id, reason: message, failure, delay };
}

export interface Batch<Item> {
  items: Item[];
  /** Indexes into `items`. The batch adds to it. */
  finished: Set<number>;
  offset: number;
  round: number;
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

/** Works through the items concurrently, and re-checks those that wait for a moment before giving up the function. */
export async function runBatch<Item extends { id: string }>(
  session: Session,
  batch: Batch<Item>,
): Promise<BatchResult> {
  const { clock } = session.services;
  const progress = throttled(session);
  let result = await pass(session, batch, batch.offset, progress);
  const until = Math.min(clock.now() + recheckMs, session.startedAt + budgetMs, Date.parse(session.operation.deadline));
  for (let pause = 20; batch.round < eagerRounds && result.state === 'waiting'; pause = Math.min(pause * 1.5, 200)) {
    if (clock.now() + pause >= until || result.held.every((held) => held.delay)) break;
    if (result.held.length > 0) await progress(waitingMessage(result.held), result.held);
    await clock.sleep(pause);
    result = await pass(session, batch, 0, progress);
  }
  return result;
}

const isStopped = ({ operation, restoring }: Session) => operation.result || (operation.cancelRequested && !restoring);

type Progress = (message: string, waiting?: Waiting[]) => Promise<void>;

function throttled(session: Session): Progress {
  const { clock } = session.services;
  let reportedAt = clock.now();
  return async (message, waiting) => {
    if (clock.now() - reportedAt < reportMs) return;
    reportedAt = clock.now();
    await session.report(message, waiting);
  };
}

async function pass<Item extends { id: string }>(
  session: Session,
  { items, finished, activity, prepare }: Batch<Item>,
  offset: number,
  progress: Progress,
): Promise<BatchResult> {
  const todo = [...items.entries()].filter(([index]) => index >= offset && !finished.has(index));
  const work = await prepare(todo.map(([, item]) => item));
  const held: Held[] = [];
  const errors: unknown[] = [];
  let early: BatchResult | undefined;

  // Errors are kept until the requests in flight have ended: Finish must not free the lock under them.
  const attempt = async ([index, item]: [number, Item], position: number) => {
    if (isStopped(session)) early ??= { state: 'cancelled' };
    const late = session.services.clock.now() - session.startedAt > budgetMs;
    if (late && position >= concurrency) early ??= { state: 'interrupted', offset: index };
    if (early || errors.length > 0) return;
    try {
      const outcome = await work(item);
      if (outcome.state === 'done') finished.add(index);
      else if (outcome.state === 'replan') early = outcome;
      else held.push({ id: item.id, reason: outcome.reason, delay: outcome.delay ?? session.type.pollSeconds });
      if (held.length === 0) await progress(`${activity}: ${finished.size} of ${items.length}`);
    } catch (error) {
      if (!isTransient(error)) return void errors.push(error);
      held.push(heldBy(item.id, error));
      // These hit every object alike, so there is no point in trying the rest now.
      if (error.code !== 'ServiceInternalError') early = { state: 'waiting', held };
    }
  };
  await pMap(todo, attempt, { concurrency });

  if (errors.length > 0) throw errors[0];
  return early ?? (finished.size === items.length ? { state: 'complete' } : { state: 'waiting', held });
}
