import { isObject, type JsonObject } from '../../../model/json.ts';
import type { Answer, Request } from './client.ts';

export const writesSecret = ({ method, path }: Request): boolean =>
  method !== 'GET' && /^\/api\/v1\/namespaces\/[^/]+\/secrets(\/|$)/.test(path);

function valuesOf(secret: JsonObject | undefined): string[] {
  const values = Object.values(isObject(secret?.data) ? secret.data : {}).filter((value) => typeof value === 'string');
  return values.flatMap((value) => [value, Buffer.from(value, 'base64').toString()]);
}

/**
 * The answer to a write of a Secret, with the values that its words may quote. A webhook or a policy also sees the old
 * ones, so those are read when one has spoken.
 */
export async function withQuotedSecrets(
  { method, path, body, dryRun }: Request,
  answer: Answer,
  send: (request: Request) => Promise<Answer>,
): Promise<Answer> {
  const sent = valuesOf(body);
  if (method === 'POST' || answer.status === 201) return { ...answer, secrets: sent };
  // The old values are gone by now. The dry run has had the same warnings.
  if (answer.ok && !dryRun) return { ...answer, warnings: [] };

  const said = [...answer.warnings, String(answer.body.message ?? '')];
  if (answer.warnings.length === 0 && !/webhook|policy/i.test(said.join())) return { ...answer, secrets: sent };
  const live = await send({ method: 'GET', path });
  // If they cannot be read, any of the words may be one.
  return { ...answer, secrets: live.ok || live.status === 404 ? [...sent, ...valuesOf(live.body)] : said };
}
