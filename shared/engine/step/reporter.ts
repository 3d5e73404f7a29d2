import { clip, DavitError } from '../../model/errors.ts';
import { isFinished, type Waiting } from '../../model/operation.ts';
import { Masker } from '../../model/sensitive.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord } from '../../store/records.ts';
import type { Services } from '../services.ts';

type Changes = Partial<OperationRecord> | ((current: OperationRecord) => Partial<OperationRecord>);

const listed = 50;

/** An operation as one invocation sees it, and what the invocation has to tell. */
export class Reporter<Given extends Services> {
  readonly services: Given;
  readonly startedAt: number;
  /** Masks a chart's secrets in what the step reports. A step sets it once it has the render or the plan. */
  masker = new Masker([]);
  readonly #warnings = new Set<string>();
  #stored: Stored<OperationRecord>;
  #operation: OperationRecord;

  constructor(services: Given, operation: Required<Stored<OperationRecord>>) {
    this.services = services;
    this.startedAt = services.clock.now();
    this.#stored = operation;
    this.#operation = operation.value;
  }

  get operation(): OperationRecord {
    return this.#operation;
  }

  /** The resource's name. */
  get name(): string {
    return this.#operation.resource;
  }

  warn(warning: string): void {
    this.#warnings.add(clip(this.masker.text(warning), 1000));
  }

  report(message: string, waiting: Waiting[] = []): Promise<void> {
    const waitingOn = waiting
      .slice(0, listed)
      .map(({ id, reason }) => ({ id, reason: clip(this.masker.text(reason), 1000) }));
    return this.save({ status: 'running', message: clip(this.masker.text(message), 2000), waitingOn }, true);
  }

  /** Saves these changes and the warnings so far. With `reread`, it notices a cancel even if nothing has changed. */
  async save(changes: Changes = {}, reread = false): Promise<void> {
    const edit = (current: OperationRecord | undefined) => {
      if (!current || isFinished(current.status)) return current;
      const warnings = [...new Set([...current.warnings, ...this.#warnings])];
      if (warnings.length > listed) warnings.splice(listed, warnings.length, 'Further warnings are left out.');
      const made = typeof changes === 'function' ? changes(current) : changes;
      const next = { ...current, ...made, warnings, ...(current.cancelRequested && { message: current.message }) };
      return JSON.stringify(next) === JSON.stringify(current) ? current : next;
    };
    const stale = reread && edit(this.#stored.value) === this.#stored.value;
    this.#stored = await this.services.store.operations.change(
      this.#operation.id,
      edit,
      stale ? undefined : this.#stored,
    );
    if (!this.#stored.value) throw new DavitError('InternalFailure', `Operation ${this.#operation.id} has vanished.`);
    this.#operation = this.#stored.value;
  }
}
