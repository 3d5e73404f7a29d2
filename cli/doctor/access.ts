// Whether the API answers, and what the caller may do there. None of these requests changes a resource.
import type { DavitClient } from '../../shared/client/index.ts';
import { count, type Failure } from '../../shared/model/errors.ts';
import { type Check, failed, failureOf, passed } from './check.ts';

export async function checkApi(davit: DavitClient): Promise<Check> {
  const types = davit.types();
  const failure = await failureOf(types);
  if (!failure) return passed('api', `It answers, and has ${count((await types).items.length, 'resource type')}.`);
  const advice: Partial<Record<Failure['code'], string>> = {
    AccessDenied: 'Give your role a grant, with davit.grantPlan() or davit.grantApply() in the CDK app.',
    InvalidCredentials: 'Set DAVIT_TOKEN for "davit serve", or AWS credentials for Davit on AWS.',
    ServiceInternalError: "Read the log of Davit's api function.",
    InternalFailure: "Read the log of Davit's api function.",
  };
  const otherwise = 'On AWS, set DAVIT_URL to the URL of the API, with no path.';
  return failed('api', failure.message, advice[failure.code] ?? otherwise);
}

/** The name must be free, because the other checks plan, apply and delete under it. */
export async function checkFreeName(davit: DavitClient, name: string): Promise<Check> {
  const failure = await failureOf(davit.get(name));
  if (failure?.code === 'NotFound') return passed('right to read', `You may read ${name}.`);
  if (!failure) {
    const advice = `Choose another name with --name. If an earlier check left it, run "davit delete ${name}".`;
    return failed('name', `There is a resource called ${name} already.`, advice);
  }
  const advice =
    failure.code === 'AccessDenied'
      ? 'Pass --name with an unused name that your grant covers.'
      : "Read the log of Davit's api function, which may be unable to use its table or its key.";
  return failed('right to read', failure.message, advice);
}

/** Whoever may apply may cancel. Cancelling an operation that does not exist tries that right, and does nothing. */
export async function checkWriting(davit: DavitClient, name: string, isNeeded: boolean): Promise<Check> {
  const failure = await failureOf(davit.cancel(`${name}.${'0'.repeat(26)}`));
  if (!failure || failure.code === 'NotFound') return passed('right to apply', `You may apply and delete ${name}.`);
  if (failure.code !== 'AccessDenied')
    return failed('right to apply', failure.message, "Read the log of Davit's api function.");
  const refused = failed(
    'right to apply',
    `You may not apply or delete ${name}.`,
    'If you need to, use davit.grantApply().',
  );
  return isNeeded ? refused : { ...refused, status: 'warning' };
}
