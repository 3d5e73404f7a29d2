// What Plan and the render function tell each other. Both are plain JSON.
import type { Failure } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { BorrowedAccess } from '../../kubernetes/api/endpoint.ts';

export interface RenderRequest {
  /** The chart's .tgz, in base64. */
  archive: string;
  name: string;
  namespace: string;
  /** `.Release.Revision`. An install is always 1. */
  revision: number;
  upgrade: boolean;
  skipCrds: boolean;
  /** Already merged, with references resolved. */
  values: JsonObject;
  set: { name: string; value: string; type: 'auto' | 'string' | 'literal' }[];
  /** Strings that override all else, and must reach neither the disk nor a command line. */
  setSensitive: { name: string; value: string }[];
  cluster: BorrowedAccess;
  /** If given, `lookup` finds only the objects with these provider IDs, and never a Secret. */
  visible?: string[];
}

/** A hook as Helm's release record has it. */
export interface HelmHook {
  name: string;
  kind: string;
  path: string;
  manifest: string;
  events: string[];
  weight?: number;
  delete_policies?: string[];
}

export interface RenderResult {
  /** The content of Chart.yaml. */
  metadata: JsonObject;
  /** A digest of the chart, to compare with that of Helm's record. */
  fingerprint?: string;
  manifest: string;
  /** In Helm's order of kinds. */
  hooks: HelmHook[];
  /** The files in `crds/` of the chart and its enabled subcharts. Empty with `skipCrds`. */
  crds: { path: string; text: string }[];
  notes: string;
  /** The user's values, as Helm merged them from `values`, `set` and `setSensitive`. */
  config: JsonObject;
  /** The decoded values of the Secrets that the chart looked up. */
  lookedUp: string[];
  /** The provider IDs of objects that exist, that the chart asked for, and that `visible` hid. */
  hidden: string[];
  warnings: string[];
}

export type RenderAnswer = { result: RenderResult } | { error: Failure };
