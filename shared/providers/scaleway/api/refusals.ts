import { DavitError, type ErrorCode } from '../../../model/errors.ts';
import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import type { Answer } from '../../http/json-api.ts';

type Meaning = [code: ErrorCode, advice: string];

const denied: Meaning = ['AccessDenied', "Give the connection's API key KubernetesFullAccess on the project."];
const invalid: Meaning = ['InvalidRequest', 'Correct the declaration.'];
const taken: Meaning = ['AlreadyExists', 'Choose another name.'];
const locked: Meaning = ['AccessDenied', "Only Scaleway's support can lift a lock."];

const byType = new Map<unknown, Meaning>([
  ['not_found', ['NotFound', 'Check the ID and its region.']],
  ['invalid_arguments', invalid],
  ['precondition_failed', ['InvalidRequest', 'Fix the cause, then try again.']],
  ['permissions_denied', denied],
  ['denied_authentication', ['InvalidCredentials', "Renew the connection's secret key."]],
  ['quotas_exceeded', ['ServiceLimitExceeded', 'Ask for fewer nodes, or have the quota raised.']],
  ['out_of_stock', ['ServiceLimitExceeded', 'Choose another node type or zone, or try again later.']],
  ['transient_state', ['ResourceConflict', 'That passes by itself.']],
  ['already_exists', taken],
  ['locked', locked],
]);

const byStatus = new Map<number, Meaning>([
  [403, denied],
  // Only Scaleway's own `not_found` proves that an object is gone.
  [404, ['InvalidRequest', "Check the region, and the connection's URL."]],
  [423, locked],
]);

/** The error for an answer that is not a success. `doing` completes "refused to". */
export function refusalOf(peer: string, doing: string, { status, body }: Answer): DavitError {
  const details = Array.isArray(body.details) ? body.details.filter(isObject) : [];
  const [code, advice] = details.some(isTakenName) ? taken : (byType.get(body.type) ?? byStatus.get(status) ?? invalid);
  const subject = `${words(body.resource)} ${words(body.resource_id)}`.trim();
  const particulars = [subject, ...details.map(wordsFor), words(body.help_message), words(body.current_state)].filter(
    Boolean,
  );
  const cause = (words(body.message) || `status ${status}`) + (particulars[0] ? ` (${particulars.join('; ')})` : '');
  return new DavitError(code, `${peer} refused to ${doing}: ${cause}. ${advice}`);
}

function isTakenName({ argument_name, help_message }: JsonObject): boolean {
  return argument_name === 'name' && /unique/i.test(words(help_message));
}

function wordsFor({ argument_name, help_message, reason, resource, action, quota, current }: JsonObject): string {
  if (argument_name !== undefined) return `${words(argument_name)}: ${words(help_message) || words(reason)}`;
  if (quota !== undefined) return `${words(resource)}: ${words(current)} of ${words(quota)} in use`;
  return `${words(action)} ${words(resource)}`.trim();
}

function words(value: Json | undefined): string {
  return value === null || value === undefined || typeof value === 'object' ? '' : String(value).slice(0, 500);
}
