import type { KubeObject } from './manifest/objects.ts';

/** One object as the engine stores it between planning and writing. */
export interface Declared {
  /** With its namespace settled, and without our mark. */
  object: KubeObject;
  /** JSON pointers to the fields that are set at creation, then left to others. */
  ignored: string[];
  /** The ID of the CRD that defines its kind, if the same resource declares that. */
  definedBy?: string;
  /** The ID of the autoscaler that targets the object, if the same resource declares that. */
  scaledBy?: string;
}

export const markKey = 'davit/mark';
