// Finds a stack's deployed resources by their names, which start with the stack's. CloudFormation is never asked.
import pMap from 'p-map';
import type { DavitClient } from '../../shared/client/index.ts';
import { stackNameIn } from '../../shared/custom-resource/name.ts';
import { DavitError, hasCode } from '../../shared/model/errors.ts';
import type { Resource } from '../../shared/model/resource.ts';
import type { StackPlace } from '../../shared/model/stack.ts';
import type { StackSource } from './assembly.ts';

export type Deployed = Resource & { stack: StackPlace };

export const concurrency = 6;

/** A resource's name that is too long keeps only this much of its start. */
const keptStart = 63;

/** CloudFormation names a nested stack PARENT-LOGICALID-RANDOM, and shortens the first two to fit 128 characters. */
const nestedName = /^(.+)-([A-Za-z\d]+)-[A-Z\d]{12,13}$/;

/** Without `logicalId`, tells whether the stack is nested in `parent` at any depth. */
export function isNestedIn(name: string, parent: string, logicalId?: string): boolean {
  const [, start, id] = nestedName.exec(name) ?? [];
  if (!start || !id) return false;
  const fits = (whole: string, part: string) => whole === part || (name.length >= 120 && whole.startsWith(part));
  if (logicalId !== undefined) return fits(parent, start) && fits(logicalId, id);
  return fits(parent, start) || isNestedIn(start, parent);
}

export interface DeployedStack {
  /** Undefined if the stack has no resource of its own in Davit. */
  id?: string;
  /** Those of its nested stacks too. */
  resources: Deployed[];
  warnings: string[];
}

export async function findDeployed(davit: DavitClient, stack: StackSource): Promise<DeployedStack> {
  const warnings: string[] = [];
  const listed = (separator: string) => davit.list({ prefix: (stack.name + separator).slice(0, keptStart) });
  const own = await listed('.');
  const nested = await listed('-').catch((error) => {
    if (!hasCode(error, 'AccessDenied')) throw error;
    warnings.push(`You may not list ${stack.name}-*, so whatever nested stacks have deployed is not seen.`);
    return [];
  });

  const places = new Map([...own, ...nested].flatMap(({ name, stack: place }) => (place ? [[name, place]] : [])));
  const [region = stack.region, account = stack.account] = stack.id?.split(':').slice(3) ?? [];
  const isHere = (id: string) => {
    const [itsRegion, itsAccount] = id.split(':').slice(3);
    return (region ?? itsRegion) === itsRegion && (account ?? itsAccount) === itsAccount;
  };
  const ids = [...new Set([...places.values()].map(({ id }) => id))].filter(isHere);
  const [id, another] = stack.id ? [stack.id] : ids.filter((each) => stackNameIn(each) === stack.name);
  if (another) {
    const cause = `Davit has resources of several stacks called ${stack.name}, such as ${id} and ${another}.`;
    throw new DavitError('InvalidRequest', `${cause} Give the stack's ID with --stack.`);
  }

  const wanted = new Set([id, ...ids.filter((each) => isNestedIn(stackNameIn(each), stack.name))]);
  const resources = await pMap(
    [...places].filter(([, place]) => wanted.has(place.id)),
    async ([name, place]) => ({ ...((await davit.get(name)) as Resource), stack: place }),
    { concurrency },
  );
  return { id, resources, warnings };
}
