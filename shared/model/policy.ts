/** How a caller wants trouble handled. Each entrance sets its own, and the engine knows no entrance. */
export interface Policy {
  /** When another operation is running on the resource: refuse the request, wait in line, or cancel the other. */
  whenBusy: 'refuse' | 'queue' | 'supersede';
  /** With `skip`, a guard that objects to a deletion or a rollback spares the object, and the operation goes on. */
  whenGuarded: 'refuse' | 'skip';
  /** The caller undoes a failed apply itself, by a delete or by applying what it had before. `onFailure` is ignored. */
  callerRollsBack?: boolean;
  /** Where the caller declares the resource. Only that caller may then change it, unless another sets `force`. */
  manager?: Manager;
  force?: boolean;
  /** The operation is a plan of what the manager would do. It cannot be applied, as its caller is not the manager. */
  preview?: Preview;
}

/** What else the manager does in the same deployment. */
export interface Preview {
  /** Another resource changes first, so what the target refuses now is only `unchecked`. */
  provisional?: boolean;
  /** The resources that are deleted too, so that their claims stand in nobody's way. */
  alsoDeleted?: string[];
}

/** A tool that declares resources. Resources with the same manager take each other's objects without `adopt`. */
export interface Manager {
  id: string;
  /** What the manager is, for messages. */
  kind: string;
  /** The manager's own name for the resource, and what it calls such a name. */
  entry: string;
  entryKind: string;
}

/** Values to read from live objects once they are ready, by name. A resource of one object needs no `id`. */
export type RequestedOutputs = Record<string, { id?: string; path: string }>;
