import type { Manager, Policy, Preview } from './policy.ts';

/** Where in a CloudFormation stack a resource is declared. */
export interface StackPlace {
  id: string;
  logicalId: string;
}

export function stackAsManager({ id, logicalId }: StackPlace): Manager {
  return { id, kind: 'CloudFormation stack', entry: logicalId, entryKind: 'logical ID' };
}

/**
 * CloudFormation never wants an earlier request carried out, and rolls back by itself. A stack whose deletion or
 * rollback fails is stuck until a person steps in, so a guard must not fail those.
 */
export function stackPolicy(place: StackPlace): Policy {
  return { whenBusy: 'supersede', whenGuarded: 'skip', callerRollsBack: true, manager: stackAsManager(place) };
}

/** For a plan of what a deployment would do. A plan takes no lock, so it has no operation to supersede. */
export function previewPolicy(place: StackPlace, preview: Preview): Policy & { whenBusy: 'refuse' } {
  return { ...stackPolicy(place), whenBusy: 'refuse', preview };
}

/** All that is needed to answer a custom resource's request. Whoever knows `url` can forge the answer. */
export interface ReturnAddress {
  url: string;
  stackId: string;
  requestId: string;
  logicalId: string;
  physicalId: string;
}

/** The milliseconds of an `X-Amz-Date` such as 20260101T000000Z, or NaN. */
export const signatureTime = (stamp: string): number =>
  Date.parse(stamp.replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)/, '$1-$2-$3T$4:$5:'));
