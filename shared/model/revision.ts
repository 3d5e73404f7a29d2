import type { JsonObject } from './json.ts';
import type { Change } from './operation.ts';

export const revisionStatuses = ['running', 'succeeded', 'failed', 'cancelled'] as const;

/** A revision as a list shows it. */
export interface RevisionSummary {
  /** Counts from 1. */
  revision: number;
  /** The operation that made the revision. */
  operation: string;
  /** `succeeded` once any apply of the revision has succeeded. Until then, how the last one went. */
  status: (typeof revisionStatuses)[number];
  /** Null for a revision that was stored before Davit kept callers. */
  caller: string | null;
  message: string | null;
  createdAt: string;
  /** For a rollback: the revision whose properties it restored. */
  restores?: number;
}

/** A revision as the API shows it, with secrets masked. */
export interface Revision extends RevisionSummary {
  name: string;
  type: string;
  connection: string;
  /** Null when too large for an answer. */
  properties: JsonObject | null;
  warnings: string[];
}

/** What differs between the declarations of two revisions. No target is read. */
export interface RevisionDiff {
  name: string;
  from: number;
  to: number;
  /** Only the objects that differ. For a type with one object, `id` is the resource's name. */
  changes: Change[];
  warnings: string[];
}

/** What the current revision declares of one object, with secrets masked. */
export interface DeclaredObject {
  /** The provider ID. */
  id: string;
  /** The manifest, as given or as a chart rendered it. For a type with one object, the resource's properties. */
  content: JsonObject;
}
