import * as z from 'zod';
import type { Catalog, EntranceServices } from '../../shared/engine/services.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import type { JsonObject } from '../../shared/model/json.ts';
import type { Answers } from './openapi/answers.ts';

export type ApiServices = EntranceServices & Catalog;

/** A request without API Gateway's envelope. The first four are path parameters, and are empty if the route lacks them. */
export interface Call<Query = unknown> {
  name: string;
  id: string;
  revision: string;
  prefix: string;
  query: Query;
  body: JsonObject | undefined;
  caller: string;
  idempotencyKey: string | undefined;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  body: unknown;
}

/** What the OpenAPI document says of a route. */
export interface Description {
  operationId: string;
  summary: string;
  body?: 'Declaration' | 'Import' | 'Rollback';
  /** The schema of a successful answer. */
  answer?: keyof Answers;
  /** The route starts an operation: it answers 202 with a `Location`, and honours `Idempotency-Key`. */
  starts?: true;
}

export interface Endpoint extends Description {
  query: z.ZodObject;
  run(services: ApiServices, call: Call): Promise<Reply>;
}

export type Query<Shape extends z.ZodRawShape> = z.infer<ReturnType<typeof z.strictObject<Shape>>>;

interface Definition<Shape extends z.ZodRawShape, Name extends keyof Answers> extends Description {
  query: Shape;
  answer?: Name;
  handle(services: ApiServices, call: Call<Query<Shape>>): Promise<Answers[Name] | undefined>;
}

/**
 * Defines a route that answers 200. Unknown query parameters are refused, because ignoring the typo `?retian=true`
 * would delete objects meant to stay.
 */
export function endpoint<Shape extends z.ZodRawShape, Name extends keyof Answers = never>({
  handle,
  ...description
}: Definition<Shape, Name>): Endpoint {
  const query = z.strictObject(description.query);
  return {
    ...description,
    query,
    async run(services, call) {
      return { status: 200, body: await handle(services, { ...call, query: readInput(query, call.query, 'query') }) };
    },
  };
}

/** The query parameters of a list whose cursors have the given form. */
export const paging = (cursor: RegExp) => ({
  cursor: z
    .string()
    .regex(cursor, 'must be the cursor of the page before')
    .optional()
    .describe('The cursor from the previous page.'),
  limit: z.int().min(1).max(1000).default(100).describe('The maximum number of items in a page.'),
});

/** An object's ID shares DynamoDB's key of 2,048 bytes with the connection's name. */
export const providerId = z
  .string()
  .min(1)
  .refine((id) => Buffer.byteLength(id) <= 1800, 'is too long')
  .describe('The provider ID, such as apps/Deployment/shop/api.');
