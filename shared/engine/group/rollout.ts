import { DavitError, someOf } from '../../model/errors.ts';
import { defaultParallel, type GroupProperties } from '../../model/group/schema.ts';
import type { Waiting } from '../../model/operation.ts';
import { cancelled, type Progress } from '../../model/progress.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord, ResourceRecord } from '../../store/records.ts';
import type { Catalog, EntranceServices } from '../services.ts';
import { Reporter } from '../step/reporter.ts';
import { MemberOperations } from './member-operations.ts';
import { secondsToWait } from './pace.ts';

export type GroupServices = EntranceServices & Catalog;

/** An invocation hands over to the next after this long, or once no member has started or ended for `idleMs`. */
const budgetMs = 60_000;
const idleMs = 3000;
const reportMs = 400;

interface Activity {
  /** For the operation's message. */
  describe(): string;
  /** Saves what else the operation shows. */
  save?(): Promise<void>;
}

/** One invocation of the group function. */
export class Rollout extends Reporter<GroupServices> {
  /** As the invocation found it. */
  readonly resource: ResourceRecord | undefined;
  /** Of the revision that the operation goes to, or for a delete, of the current one. */
  readonly properties: GroupProperties;
  readonly members: MemberOperations;

  constructor(
    services: GroupServices,
    operation: Required<Stored<OperationRecord>>,
    resource: ResourceRecord | undefined,
    properties: GroupProperties,
  ) {
    super(services, operation);
    this.resource = resource;
    this.properties = properties;
    this.members = new MemberOperations(services, operation.value);
  }

  get parallel(): number {
    return this.properties.parallel ?? defaultParallel;
  }

  /**
   * Starts and polls the members' operations that `work` asks for, and goes on with `then` once `work` has ended. If the
   * invocation ends first, the next one begins `work` again, so it must only read.
   */
  async drive<Result>(
    progress: Progress,
    activity: Activity,
    work: Promise<Result>,
    then: (result: Result) => Promise<Progress>,
  ): Promise<Progress> {
    const { members } = this;
    const { clock } = this.services;
    let hasEnded = false;
    const ended = Promise.allSettled([work]).then(() => {
      hasEnded = true;
    });
    let [activeAt, reportedAt] = [0, this.startedAt];
    const report = async () => {
      await activity.save?.();
      await this.report(activity.describe(), this.#waiting());
      reportedAt = clock.now();
    };

    for (let pause = 0; ; pause = Math.min(20 + (clock.now() - activeAt) / 10, 200)) {
      await Promise.race([ended, clock.sleep(pause)]);
      const { cancelRequested, result, deadline } = this.operation;
      if (hasEnded && !cancelRequested) return then(await work);
      const stops = cancelRequested || result !== undefined;
      if (clock.now() >= Date.parse(deadline) && !stops) return this.#timeOut(report);
      if (stops) await members.cancel();
      else if (await members.start(this.parallel)) activeAt = clock.now();
      if (pause > 0 && (await members.poll())) activeAt = clock.now();

      const { running } = members;
      const now = clock.now();
      const leaves = running.length > 0 && (now - activeAt > idleMs || now - this.startedAt > budgetMs);
      const hasStopped = stops && running.length === 0;
      if ((leaves && pause > 0) || hasStopped || now - reportedAt > reportMs) await report();
      if (hasStopped) return cancelled(progress);
      if (!leaves || pause === 0) continue;
      const quietSeconds = (now - Math.max(...running.map(({ createdAt }) => Date.parse(createdAt)))) / 1000;
      return this.wait(progress, now - activeAt > idleMs ? quietSeconds / 10 : 0);
    }
  }

  /** The facts that bring the same step back after about this long. */
  wait(progress: Progress, seconds: number): Progress {
    const { round = 0 } = progress;
    const now = this.services.clock.now();
    const secondsLeft = (Date.parse(this.operation.deadline) - now) / 1000;
    const waitSeconds = secondsToWait(round, seconds, (now - this.startedAt) / 1000, secondsLeft);
    return { ...progress, waitSeconds, round: round + 1 };
  }

  async #timeOut(report: () => Promise<void>): Promise<never> {
    const reasons = this.#waiting().map(({ id, reason }) => `${id}: ${reason}`);
    await report();
    await this.members.cancel();
    const cause = reasons.length > 0 ? `waiting for ${someOf(reasons, 5, '; ')}` : 'with work left to do';
    throw new DavitError('NotStabilized', `Timed out ${cause}. Send the same request again to carry on.`);
  }

  #waiting(): Waiting[] {
    return this.members.running.map(({ resource, message }) => ({ id: resource, reason: message }));
  }
}
