import { Token } from 'aws-cdk-lib';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { DavitProps } from './davit.ts';

const isWithin = (value: number | undefined, least: number, most: number) =>
  value === undefined || Token.isUnresolved(value) || (value >= least && value <= most);

/** The props that AWS would refuse only during the deployment. */
export function propProblems({ deploymentName, logRetention, throttle = {} }: DavitProps): string[] {
  const { rateLimit, burstLimit } = throttle;
  const isWhole = burstLimit === undefined || Token.isUnresolved(burstLimit) || Number.isInteger(burstLimit);
  const isRetention = logRetention === undefined || Token.isUnresolved(logRetention) || logRetention in RetentionDays;
  return [
    deploymentName !== undefined &&
      !/^[A-Za-z\d][A-Za-z\d-]{0,31}$/.test(deploymentName) &&
      'deploymentName: must be 1 to 32 letters, digits or "-", and no token.',
    !isRetention && 'logRetention: must be one of RetentionDays.',
    !isWithin(rateLimit, 0, Number.MAX_SAFE_INTEGER) && 'throttle.rateLimit: must be a number, 0 or more.',
    !(isWhole && isWithin(burstLimit, 0, 5000)) && 'throttle.burstLimit: must be a whole number from 0 to 5000.',
  ].flatMap((problem) => problem || []);
}
