import type * as z from 'zod';
import { importSchema } from '../../model/command.ts';
import { DavitError } from '../../model/errors.ts';
import { groupTypeName } from '../../model/group/schema.ts';
import { readInput } from '../../model/input/read-input.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import type { Imports } from '../../store/records.ts';
import { importingOf, onlyConnection, typeNamed } from '../catalog.ts';
import { checkImport, heldObjects, needsLookUp } from '../revisions/imports.ts';
import { inventoryOf } from '../revisions/inventory.ts';
import { type Context, type Resolved, resolved, typeAndConnection } from './request.ts';

export async function resolveImport(context: Context, body: unknown): Promise<Resolved> {
  const { name, existing, store } = context;
  const input = readInput(importSchema, body);
  if (input.type === groupTypeName) importingOf({ name: groupTypeName });
  const type = typeNamed(context, input.type);
  // Another cluster may have objects of the same names, so the stored connection is no default for a repeat.
  const implied = () => existing && onlyConnection(context, type, name);
  const [, connection] = typeAndConnection(context, { ...input, connection: input.connection ?? implied() });
  const imports = importsOf(type, input);

  const held = async () =>
    heldObjects(store.objects(existing?.target?.key ?? connection), await inventoryOf(store, existing));
  const nothingToDo = needsLookUp(type, imports)
    ? undefined
    : checkImport({ name, type, resource: existing }, imports, await held());
  const objects = await store.blobs.put(context.id, imports);
  return { ...resolved(context, [type, connection], input.options ?? {}, { kind: 'import', objects }), nothingToDo };
}

function importsOf(type: ResourceType, input: z.infer<typeof importSchema>): Imports {
  const { ids, properties, namespace, secrets } = input;
  const { identify, lookUp } = importingOf(type);
  const refusal = (message: string) => new DavitError('InvalidRequest', message);
  if (ids && properties !== undefined) throw refusal('ids: cannot be given with properties. Give one of them.');
  if (namespace && !ids?.some((id) => lookUp?.isName(id))) {
    throw refusal('namespace (-n): is for ids such as deployment/web, and there are none. Leave it out.');
  }
  const uids = Object.fromEntries(Object.entries(input.uids ?? {}).map(([id, uid]) => [identify(id), uid]));
  if (ids) {
    return { ids: [...new Set(ids.map((id) => (lookUp?.isName(id) ? id : identify(id))))], namespace, uids, secrets };
  }
  if (!lookUp) throw refusal(`A ${type.name} cannot be found from its properties. Import it by its ID (--id).`);
  return { ids: [], properties: readInput(type.schema, properties, 'properties'), uids, secrets };
}
