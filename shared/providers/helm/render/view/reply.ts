import type { JsonObject } from '../../../../model/json.ts';

/** An answer of the cluster, or of the view in its place. Text is a sensitive value. */
export interface Reply<Body = JsonObject> {
  status: number;
  body: Body;
}

export const found = (body: JsonObject): Reply => ({ status: 200, body });

export function refusal(code: number, reason: string, message: string): Reply {
  return { status: code, body: { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, reason, message } };
}

export const notFound = refusal(404, 'NotFound', 'the server could not find the requested resource');
