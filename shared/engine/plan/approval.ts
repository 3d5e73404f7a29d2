// Holding an operation to a reviewed plan.
import { DavitError, type Failure } from '../../model/errors.ts';
import type { Plan } from '../../model/plan.ts';
import type { OperationRecord, ResourceRecord } from '../../store/records.ts';
import type { Services } from '../services.ts';
import { checkUnused, stale, staleMidway, writtenSince } from '../stale-plan.ts';
import type { Reporter } from '../step/reporter.ts';
import { beyondMemberPlan, beyondPlan, differences, furtherDeletions } from './compare-plans.ts';

type Approving = Reporter<Services> & { resource: ResourceRecord | undefined };

/** The reviewed plan of an operation, while Plan works. */
export class Approval {
  readonly #session: Approving;
  readonly #reviewed: OperationRecord;

  private constructor(session: Approving, reviewed: OperationRecord) {
    this.#session = session;
    this.#reviewed = reviewed;
  }

  /** Undefined for an operation that is held to no plan. Throws if the resource was written after the plan. */
  static async of(session: Approving): Promise<Approval | undefined> {
    const { name, resource, operation, services } = session;
    const { approvedPlan, rollback } = operation;
    if (!approvedPlan || rollback) return undefined;
    const { value: reviewed } = await services.store.operations.get(approvedPlan);
    if (!reviewed) throw new DavitError('NotFound', `There is no plan ${approvedPlan}. Plan again.`);
    checkUnused(reviewed, operation.id);
    if (reviewed.request.after !== operation.request.after) throw writtenSince(approvedPlan, name, resource);
    return new Approval(session, reviewed);
  }

  /** The reviewed plan met no refusal, so one now is a difference. A missing permission stays what it is. */
  checkRefusals(refusals: Failure[]): void {
    if (this.#session.operation.onlyDeletions) return;
    this.#refuse(refusals.flatMap(({ code, message }) => (code === 'AccessDenied' ? [] : message)));
  }

  async checkPlan(fresh: Pick<Plan, 'changes' | 'tasks' | 'target'>): Promise<void> {
    const { operation, resource } = this.#session;
    const inGroup = operation.request.member && operation.action !== 'plan';
    const strictly = inGroup ? beyondMemberPlan : resource?.lock?.committed ? beyondPlan : differences;
    this.#refuse((operation.onlyDeletions ? furtherDeletions : strictly)(await this.plan(), fresh));
  }

  plan(): Promise<Plan> {
    return this.#session.services.store.plan(this.#reviewed.plan ?? '');
  }

  /** Comes after the intent is saved, so that an operation which is stopped before that does not use the plan up. */
  async markApplied(): Promise<void> {
    const { services, operation } = this.#session;
    // A group first plans each member against its reviewed plan, only to see that the plan still holds.
    if (operation.action === 'plan') return;
    await services.store.operations.change(this.#reviewed.id, (plan) =>
      plan && !plan.appliedBy ? { ...plan, appliedBy: operation.id } : plan,
    );
  }

  #refuse(found: string[]): void {
    if (found.length === 0) return;
    const { resource, operation } = this.#session;
    throw resource?.lock?.committed ? staleMidway(operation, found) : stale(this.#reviewed.id, found);
  }
}
