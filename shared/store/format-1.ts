// Stored format 1 has other keys for some of today's values. These functions map them as an item or a plan is read.
import type { JsonObject } from '../model/json.ts';
import type { Plan, Stage, Task } from '../model/plan.ts';
import type { Policy, RequestedOutputs } from '../model/policy.ts';
import type { Work } from '../model/progress.ts';
import { type StackPlace, stackAsManager, stackPolicy } from '../model/stack.ts';
import type { Claim, ObjectRecord, OperationRecord, Queued, Request, ResourceRecord } from './records.ts';

export function upgradeResource({ stack, ...resource }: ResourceRecord & { stack?: StackPlace }): ResourceRecord {
  return stack ? { ...resource, manager: stackAsManager(stack) } : resource;
}

type OldObject = Omit<ObjectRecord, 'claims'> & {
  claims: (Claim & { stack?: string })[];
  memo?: JsonObject;
  cleared?: boolean;
};

export function upgradeObject({ claims, memo, cleared, ...object }: OldObject): ObjectRecord {
  return {
    ...object,
    claims: claims.map(({ stack, ...claim }) => ({ ...claim, sharesWith: stack })),
    providerState: memo,
    deletedForReplacement: cleared,
  };
}

interface FromStack {
  stack?: StackPlace;
  readings?: RequestedOutputs;
}

interface OldOperation extends Omit<OperationRecord, 'policy'> {
  request: Request & FromStack;
  queued?: Queued & FromStack & { force?: boolean };
  values?: Record<string, string>;
  owed?: ('answer' | 'events')[];
}

export function upgradeOperation({ request, queued, values, owed, ...operation }: OldOperation): OperationRecord {
  const stack = queued?.stack ?? request.stack;
  const ordinary: Policy = { whenBusy: queued ? 'queue' : 'refuse', whenGuarded: 'refuse', force: queued?.force };
  const renamed = <Old extends FromStack>({ stack: _stack, readings, ...rest }: Old) => ({
    ...rest,
    requestedOutputs: readings,
  });
  return {
    ...operation,
    policy: stack ? stackPolicy(stack) : ordinary,
    request: renamed(request),
    queued: queued && renamed(queued),
    outputs: values,
    unsent: owed?.map((what) => (what === 'answer' ? 'reply' : what)),
  };
}

const workOf = {
  clear: 'toDeleteReplaced',
  create: 'toCreate',
  update: 'toUpdate',
  annex: 'toUpdate',
  ready: 'notReady',
  outputs: 'notReady',
  readings: 'notReady',
  remove: 'toDelete',
  gone: 'notGone',
} satisfies Record<string, Work>;

export interface OldPlan extends Omit<Plan, 'stages' | 'tasks'> {
  phases: { work: keyof typeof workOf; tasks: number[] }[];
  tasks: (Task & {
    live: { leaving?: string };
    fleeting?: boolean;
    collateral?: boolean;
    reliesOn?: string[][];
    readings?: Record<string, string>;
  })[];
}

/** Each phase becomes a stage, so that an operation that was running during the upgrade keeps its place. */
export function upgradePlan({ phases, tasks, ...plan }: OldPlan): Plan {
  return {
    ...plan,
    stages: phases.map(({ work, tasks }): Stage => ({ [workOf[work]]: tasks, readsOutputs: work === 'readings' })),
    tasks: tasks.map(({ live, fleeting, collateral, reliesOn, readings, ...task }) => ({
      ...task,
      live: live.state === 'present' ? { ...live, terminating: live.leaving } : live,
      selfDeleting: fleeting,
      cascadedFrom: collateral ? 'parent' : undefined,
      reliesOnOthers: reliesOn?.length ? true : undefined,
      requestedOutputs: readings,
    })),
  };
}
