import * as z from 'zod';
import type { Operation } from '../../../shared/model/operation.ts';
import type { ConnectionSummary, Page, Resource, ResourceSummary } from '../../../shared/model/resource.ts';
import type { DeclaredObject, Revision, RevisionDiff, RevisionSummary } from '../../../shared/model/revision.ts';
import type { Catalogue } from '../catalogue.ts';
import type { ObjectState } from '../resource-views.ts';
import { errorCode, operation, operationSummary, time } from './operation-schemas.ts';
import { objectState, resource, resourceSummary } from './resource-schemas.ts';
import { declaredObject, revision, revisionDiff, revisionSummary } from './revision-schemas.ts';

/** RFC 9457, with two members of our own. */
export type Problem = z.infer<typeof problem>;

/**
 * Every response body, by its name in the OpenAPI document. The type checker makes handlers and schemas agree with this
 * list.
 */
export interface Answers {
  Operation: Operation;
  OperationPage: Page<Omit<Operation, 'changes'>>;
  Resource: Resource;
  ResourcePage: Page<ResourceSummary>;
  Revision: Revision;
  RevisionPage: Page<RevisionSummary>;
  RevisionDiff: RevisionDiff;
  DeclaredObject: DeclaredObject;
  ConnectionPage: Page<ConnectionSummary>;
  ObjectState: ObjectState;
  Catalogue: Catalogue;
  OpenApi: { openapi: string };
  Problem: Problem;
}

const page = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), cursor: z.string().nullable().describe('Pass it as ?cursor= for the next page.') });

const jsonSchema = z.record(z.string(), z.unknown()).describe('A JSON Schema.');

const typeDescription = z.object({
  name: z.string(),
  aliases: z.array(z.string()),
  description: z.string(),
  provider: z.string(),
  timeouts: z.object({ create: z.number(), update: z.number(), delete: z.number() }).describe('In seconds.'),
  schema: jsonSchema,
});

const connectionSummary = z.object({
  name: z.string(),
  provider: z.string(),
  lastContact: time.nullable().describe('When an operation last reached the target, to the minute.'),
});

const problem = z.object({
  type: z.literal('about:blank'),
  title: z.string(),
  status: z.number(),
  detail: z.string(),
  code: errorCode,
  operation: z.string().optional().describe("The operation that holds a busy resource's lock."),
});

export const answerSchemas: { [Name in keyof Answers]: z.ZodType<Answers[Name]> } = {
  Operation: operation,
  OperationPage: page(operationSummary),
  Resource: resource,
  ResourcePage: page(resourceSummary),
  Revision: revision,
  RevisionPage: page(revisionSummary),
  RevisionDiff: revisionDiff,
  DeclaredObject: declaredObject,
  ConnectionPage: page(connectionSummary),
  ObjectState: objectState,
  Catalogue: page(typeDescription).extend({ options: jsonSchema }),
  OpenApi: z.looseObject({ openapi: z.string() }),
  Problem: problem,
};
