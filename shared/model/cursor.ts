import type { Failure } from './errors.ts';

export const stepNames = ['plan', 'create', 'read', 'update', 'delete', 'finish'] as const;
export type StepName = (typeof stepNames)[number];

export type FlowName = 'create-then-poll' | 'delete-then-wait' | 'inspect';

/** All that travels through a state machine: keys and positions, never content. */
export interface Cursor {
  operation: string;
  next: StepName | 'succeeded' | 'failed';
  /** Seconds to pass in a Wait state before `next`. */
  wait: number;
  /** The blob of the plan being carried out, or while planning, of the verdicts so far. */
  plan?: string;
  /** The index of the plan's current phase. */
  phase?: number;
  /** A bitmap of the phase's finished tasks. */
  finished?: string;
  /** Where to go on, when the time budget ended a pass over them. */
  offset?: number;
  /** How many Wait states this phase has been through. */
  round?: number;
  /** Whether a deletion in this phase left an object to wait for. */
  lingering?: boolean;
  /** Whether the flow is restoring the last good revision. */
  rollback?: boolean;
  /** Why the flow is on its way to Finish. */
  error?: Failure;
  cancelled?: boolean;
  /** Set by a state machine's Catch, when a step kept crashing. */
  crash?: { Error?: string; Cause?: string };
}
