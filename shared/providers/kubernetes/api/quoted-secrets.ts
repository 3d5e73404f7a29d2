import { isObject, type JsonObject } from '../../../model/json.ts';
import type { Answer, Request } from './client.ts';

export const writesSecret = ({ method, path }: Request): boolean =>
  method !== 'GET' && /^\/api\/v1\/namespaces\/[^/]+\/secrets(\/|$)/.test(path);

function valuesOf(secret: JsonObject | undefined): string[] {
  const values = Object.values(isObject(secret?.data) ? secret.data : {}).filter((value) => typeof value === 'string');
  return values.flatMap((value) => [value, Buffer.from(value, 'base64').toString()]);
}

/**
 * Adds to the answer the Secret's values, so that they can be masked in its message. Webhooks and admission policies
 * also see the old values, so those are read if the message may come from one.
 */
export async function withQuotedSecrets(
  { method, path, body, dryRun }: Request,
  answer: Answer,
  send: (request: Request) => Promise<Answer>,
): Promise<Answer> {
  const sent = valuesOf(body);
  if (method === 'POST' || answer.status === 201) return { ...answer, secrets: sent };
  // After a real write the old values cannot be read, so the warnings are dropped. The plan's dry run has already shown
  // them.
  if (answer.ok && !dryRun) return { ...answer, warnings: [] };

  const said = [...answer.warnings, String(answer.body.message ?? '')];
  if (answer.warnings.length === 0 && !/webhook|policy/i.test(said.join())) return { ...answer, secrets: sent };
  const live = await send({ method: 'GET', path });
  // If the old values cannot be read, the whole message is masked.
  return { ...answer, secrets: live.ok || live.status === 404 ? [...sent, ...valuesOf(live.body)] : said };
}
