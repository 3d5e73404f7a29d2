import { createHash } from 'node:crypto';

const longestName = 128;

/** A stack's ID is an ARN that ends in stack/NAME/UUID. */
export const stackNameIn = (stackId: string): string => stackId.split('/')[1] ?? stackId;

/**
 * The name comes only from the stack's ID and the logical ID, so a Delete finds its resource whatever physical ID
 * CloudFormation sends.
 */
export function resourceName(stackId: string, logicalId: string): string {
  const stack = stackNameIn(stackId);
  const hash = createHash('sha256').update(`${stackId}/${logicalId}`).digest('hex').slice(0, 8);
  const name = `${stack}.${logicalId}.${hash}`.replace(/[^\w.-]/g, '-');
  return name.length > longestName ? `${name.slice(0, 63)}--${name.slice(-63)}` : name;
}
