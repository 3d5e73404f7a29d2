// The operations that one operation of a group starts on its members.
import { createHash } from 'node:crypto';
import pMap from 'p-map';
import { encodeTime } from 'ulid';
import { isFinished } from '../../model/operation.ts';
import type { OperationRecord } from '../../store/records.ts';
import { cancelOperation } from '../operations.ts';
import { launch } from '../requests/launch.ts';
import { enqueueAs, type QueuedSubmission } from '../requests/submit.ts';
import type { EntranceServices } from '../services.ts';

/** What a member can be asked for, in the order of its history. A soak's further checks follow `check`. */
export const phases = { plan: 0, planWithMoves: 1, planInTurn: 2, write: 3, check: 4 } as const;

export type MemberSubmission = Omit<QueuedSubmission, 'name' | 'idempotency' | 'order'>;

interface Wanted {
  name: string;
  phase: number;
  submission(): Promise<MemberSubmission>;
  resolve(ended: OperationRecord): void;
}

const ulidAlphabet = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';

/**
 * A member's operation has an ID that follows from the group's operation, the member and the phase. So the table itself
 * says how far a rollout has got, and an invocation that dies leaves nothing that the next cannot find.
 */
export class MemberOperations {
  readonly #services: EntranceServices;
  readonly #group: string;
  readonly #time: number;
  readonly #known = new Map<string, OperationRecord>();
  readonly #running = new Set<string>();
  readonly #wanted = new Map<string, Wanted>();

  constructor(services: EntranceServices, { id, createdAt, admittedAt = createdAt }: OperationRecord) {
    this.#services = services;
    this.#group = id;
    this.#time = Date.parse(admittedAt);
  }

  /** Finds what earlier invocations have started. It must come before `run` in that phase. */
  async load(members: { name: string }[], ...wanted: number[]): Promise<void> {
    const { operations } = this.#services.store;
    const ids = wanted.flatMap((phase) => members.map(({ name }) => this.#idOf(name, phase)));
    const recordOf = await operations.getMany(ids);
    // An invocation may have died between writing an operation and starting its execution.
    await pMap(ids, async (id) => this.#note((await launch(this.#services, recordOf(id), {})).value), {
      concurrency: 8,
    });
  }

  get(name: string, phase: number): OperationRecord | undefined {
    return this.#known.get(this.#idOf(name, phase));
  }

  /** How many of these members' operations have ended. */
  ended(members: { name: string }[], phase: number): number {
    return members.filter(({ name }) => isFinished(this.get(name, phase)?.status ?? 'pending')).length;
  }

  get running(): OperationRecord[] {
    return [...this.#running].flatMap((id) => this.#known.get(id) ?? []);
  }

  /** Gives the operation once it has ended. If the invocation ends first, the promise never settles. */
  run(name: string, phase: number, submission: Wanted['submission']): Promise<OperationRecord> {
    const id = this.#idOf(name, phase);
    const known = this.#known.get(id);
    if (known && isFinished(known.status)) return Promise.resolve(known);
    return new Promise((resolve) => this.#wanted.set(id, { name, phase, submission, resolve }));
  }

  /** Reads the running operations again. Tells whether one has ended. */
  async poll(): Promise<boolean> {
    const ids = [...this.#running];
    const recordOf = await this.#services.store.operations.getMany(ids);
    for (const id of ids) this.#note(recordOf(id).value);
    return this.#running.size < ids.length;
  }

  /** Starts what is wanted, as far as the limit allows. Tells whether it started any. */
  async start(parallel: number): Promise<boolean> {
    const unstarted = [...this.#wanted].filter(([id]) => !this.#known.has(id));
    const next = unstarted.slice(0, Math.max(parallel - this.#running.size, 0));
    await pMap(next, async ([id, { name, phase, submission }]) => {
      const order = { time: this.#time + phase };
      this.#note((await enqueueAs(this.#services, id, { ...(await submission()), name, order })).value);
    });
    return next.length > 0;
  }

  async cancel(): Promise<void> {
    const uncancelled = this.running.filter(({ cancelRequested }) => !cancelRequested);
    await pMap(uncancelled, ({ id }) => cancelOperation(this.#services, id), { concurrency: 8 });
  }

  #note(operation: OperationRecord | undefined): void {
    if (!operation) return;
    const { id, status } = operation;
    this.#known.set(id, operation);
    if (!isFinished(status)) return void this.#running.add(id);
    this.#running.delete(id);
    this.#wanted.get(id)?.resolve(operation);
    this.#wanted.delete(id);
  }

  #idOf(name: string, phase: number): string {
    const digest = createHash('sha256').update(`${this.#group} ${name} ${phase}`).digest().subarray(0, 16);
    return `${name}.${encodeTime(this.#time + phase)}${[...digest].map((byte) => ulidAlphabet[byte % 32]).join('')}`;
  }
}
