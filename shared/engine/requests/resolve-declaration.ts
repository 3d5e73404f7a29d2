// The commands that choose a revision: a declaration, the stored revision, or an earlier one.
import { declarationSchema, type Rollback, rollbackSchema } from '../../model/command.ts';
import { hasCode, problemsError } from '../../model/errors.ts';
import { type GroupProperties, groupTypeName } from '../../model/group/schema.ts';
import { readInput, tryInput } from '../../model/input/read-input.ts';
import { isObject } from '../../model/json.ts';
import { lasting, type Options } from '../../model/options.ts';
import { declaredType } from '../catalog.ts';
import { chooseRevision, revisionsOf } from '../revisions/kept.ts';
import { safeguardsOf, withSafeguards } from '../revisions/safeguards.ts';
import type { Catalog } from '../services.ts';
import { type Context, overlay, type Resolved, resolved, typeAndConnection, unknownResource } from './request.ts';
import { checkGroup } from './resolve-group.ts';

export async function resolveDeclaration(context: Context, body: unknown, keepOptions: boolean): Promise<Resolved> {
  const { existing, digest, store } = context;
  const input = tryInput(declarationSchema, body ?? {});
  if ('problems' in input) throw problemsError([...input.problems, ...propertyProblems(context, body)]);
  const { properties, options } = input.value;
  if (properties === undefined && input.value.type === undefined) {
    if (existing) typeAndConnection(context, input.value);
    return warnIfUnwaited(resolveStored(context, options), options);
  }

  const [type, given] = typeAndConnection(context, input.value);
  // The very command that the stored revision came from has been read before, and need not be stored twice.
  const same = existing?.source === digest ? existing.revision : undefined;
  const content = same ? await store.blobs.get(same) : { properties: readInput(type.schema, properties, 'properties') };
  const connection =
    type.name === groupTypeName ? checkGroup(context, given, content.properties as GroupProperties) : given;
  const kept = keepOptions ? lasting(withSafeguards(existing?.options ?? {}, safeguardsOf(existing))) : {};
  const chosen = overlay(overlay(kept, type.options?.(content.properties)), options);
  const problems = type.problems?.(content.properties, chosen) ?? [];
  if (problems.length > 0) throw problemsError(problems.map((problem) => `properties.${problem}`));
  const revision = same ?? (await store.blobs.put(context.id, content));
  return resolved(context, [type, connection], chosen, { kind: 'declare', revision, source: digest });
}

/** The problems in the properties of a body that has other problems too, so that all are reported together. */
function propertyProblems(catalog: Catalog, body: unknown): string[] {
  if (!isObject(body)) return [];
  const { type = body.Type, properties = body.Properties } = body;
  if (typeof type !== 'string' || type.length > 128 || properties === undefined) return [];
  try {
    const input = tryInput(declaredType(catalog, type).schema, properties, 'properties');
    return 'problems' in input ? input.problems : [];
  } catch (error) {
    if (hasCode(error, 'InvalidRequest')) return [error.message];
    throw error;
  }
}

export function resolveStored(context: Context, options: Options | undefined): Resolved {
  const { existing } = context;
  if (!existing?.revision) throw unknownResource(context.name);
  const goal = { kind: 'declare' as const, revision: existing.revision, source: existing.source, stored: true };
  return resolved(context, typeAndConnection(context, {}), overlay(existing.options, options), goal);
}

/** A rollback restores the revision's properties, and keeps today's options. */
export async function resolveRollback(context: Context, { body, to }: Rollback): Promise<Resolved> {
  const { name, existing, store } = context;
  const { options } = readInput(rollbackSchema, body ?? {});
  if (!existing) throw unknownResource(name);
  const { revision: restores, content } = chooseRevision(name, await revisionsOf(store, existing), to);
  const stored = withSafeguards(existing.options, safeguardsOf(existing));
  const goal = { kind: 'declare' as const, revision: content, stored: true };
  const rollback = resolved(context, typeAndConnection(context, {}), overlay(stored, options), goal);
  return warnIfUnwaited({ ...rollback, shown: { restores } }, options);
}

function warnIfUnwaited(stored: Resolved, given: Options | undefined): Resolved {
  const unwaited = given?.wait === undefined && stored.request.options.wait === false;
  const warning = 'Readiness is not checked, as the resource is stored with wait: false.';
  return unwaited ? { ...stored, warning } : stored;
}
