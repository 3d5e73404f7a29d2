import { isObject, type JsonObject } from '../../../model/json.ts';
import { sensitiveValues } from '../../../model/sensitive-fields/masking.ts';
import type { Answer, Request } from './client.ts';

const isForSecret = (path: string) => /^\/api\/v1\/namespaces\/[^/]+\/secrets(\/|$)/.test(path);

export const writesSecrets = ({ method, path, sensitive = [] }: Request): boolean =>
  method !== 'GET' && (sensitive.length > 0 || isForSecret(path));

function decodedData(secret: JsonObject | undefined): string[] {
  const values = Object.values(isObject(secret?.data) ? secret.data : {}).filter((value) => typeof value === 'string');
  return values.flatMap((value) => [value, Buffer.from(value, 'base64').toString()]);
}

/**
 * Adds to the answer the values of the object's sensitive fields, so that they can be masked in its message. Webhooks,
 * admission policies and a CRD's own rules also see the old values, so those are read if the message may come from one.
 */
export async function withQuotedSecrets(
  { method, path, body, dryRun, sensitive = [] }: Request,
  answer: Answer,
  send: (request: Request) => Promise<Answer>,
): Promise<Answer> {
  const valuesOf = (object?: JsonObject) =>
    isForSecret(path) ? decodedData(object) : sensitiveValues(object, sensitive);
  const sent = valuesOf(body);
  // A new object has no old values, but may have been given others by a default or a webhook.
  if (method === 'POST' || answer.status === 201) return { ...answer, secrets: [...sent, ...valuesOf(answer.body)] };
  // After a real write the old values cannot be read, so the warnings are dropped. The plan's dry run has already shown
  // them.
  if (answer.ok && !dryRun) return { ...answer, warnings: [] };

  const said = [...answer.warnings, String(answer.body.message ?? '')];
  const isValidation = !isForSecret(path) && [400, 422, 500].includes(answer.status);
  if (answer.warnings.length === 0 && !isValidation && !/webhook|policy/i.test(said.join()))
    return { ...answer, secrets: sent };
  const live = await send({ method: 'GET', path });
  // If the old values cannot be read, the whole message is masked.
  return { ...answer, secrets: live.ok || live.status === 404 ? [...sent, ...valuesOf(live.body)] : said };
}
