import { parseDuration } from '../../model/duration.ts';
import { DavitError } from '../../model/errors.ts';
import type { Options } from '../../model/options.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import type { Request, ResourceRecord } from '../../store/records.ts';
import { connectionNamed, onlyConnection, typeNamed } from '../catalog.ts';
import { safeguardsOf } from '../safeguards.ts';
import type { Catalog } from '../services.ts';

export interface Subject {
  name: string;
  operation: string;
  /** The stored resource, if it has ever had a revision. */
  existing: ResourceRecord | undefined;
  /** From `digestOfCommand`. */
  digest: string;
}

/** `moot` says why there is nothing to run. */
export type Resolved = { request: Request; timeoutSeconds: number; moot?: string; warning?: string };

/** The type and the connection that a request is about. */
export function target(
  catalog: Catalog,
  { name, existing }: Subject,
  asked: { type?: string; connection?: string },
): [ResourceType, string] {
  const typeName = asked.type ?? existing?.type;
  if (typeName === undefined) throw new DavitError('InvalidRequest', 'type: is required. See davit types.');
  const type = typeNamed(catalog, typeName);
  const connection = asked.connection ?? existing?.connection ?? onlyConnection(catalog, type, name);
  if (existing && (existing.type !== type.name || existing.connection !== connection)) {
    const fixed = `${name} is a ${existing.type} on the connection ${existing.connection}, and neither can change.`;
    const advice = existing.stack ? 'Give it another logical ID.' : 'Use another name, or delete it first.';
    throw new DavitError('NotUpdatable', `${fixed} ${advice}`);
  }
  connectionNamed(catalog, connection, type, name);
  return [type, connection];
}

export function resolved(
  { existing }: Subject,
  type: ResourceType,
  connection: string,
  options: Options,
  goal: Request['goal'],
): Resolved {
  const phase = goal.kind === 'remove' ? 'delete' : existing?.lastGood ? 'update' : 'create';
  return {
    request: {
      type: type.name,
      connection,
      options,
      goal,
      earlier: safeguardsOf(existing),
      after: existing?.lastOperation,
    },
    timeoutSeconds: parseDuration(options.timeouts?.[phase] ?? '') ?? type.timeouts[phase],
  };
}
