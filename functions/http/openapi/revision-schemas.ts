import * as z from 'zod';
import {
  type DeclaredObject,
  type Revision,
  type RevisionDiff,
  type RevisionSummary,
  revisionStatuses,
} from '../../../shared/model/revision.ts';
import { change, mapping, time } from './operation-schemas.ts';

export const revisionSummary = z.object({
  revision: z.number().describe('Counts from 1.'),
  operation: z.string().describe('The operation that made the revision.'),
  status: z
    .enum(revisionStatuses)
    .describe('"succeeded" once any apply of the revision has succeeded. Until then, how the last one went.'),
  caller: z.string().nullable().describe('Null for a revision that was stored before Davit kept callers.'),
  message: z.string().nullable(),
  createdAt: time,
  restores: z.number().optional().describe('For a rollback: the revision whose properties it restored.'),
}) satisfies z.ZodType<RevisionSummary>;

export const revision = revisionSummary.extend({
  name: z.string(),
  type: z.string(),
  connection: z.string(),
  properties: mapping.nullable().describe('Null when the properties are too large for a response.'),
  warnings: z.array(z.string()),
}) satisfies z.ZodType<Revision>;

export const revisionDiff = z.object({
  name: z.string(),
  from: z.number(),
  to: z.number(),
  changes: z.array(change).describe("The objects that differ. For a type with one object, id is the resource's name."),
  warnings: z.array(z.string()),
}) satisfies z.ZodType<RevisionDiff>;

export const declaredObject = z.object({
  id: z.string(),
  content: mapping.describe(
    "The manifest, as given or as rendered. For a type with one object, the resource's properties.",
  ),
}) satisfies z.ZodType<DeclaredObject>;
