import { importSchema } from '../../model/command.ts';
import { DavitError } from '../../model/errors.ts';
import { readInput } from '../../model/input/read-input.ts';
import { providerIdOf } from '../../store/objects.ts';
import { importingOf, onlyConnection, typeNamed } from '../catalog.ts';
import { inventoryOf } from '../revisions/inventory.ts';

import { type Context, type Resolved, resolved, typeAndConnection } from './request.ts';

export async function resolveImport(context: Context, body: unknown): Promise<Resolved> {
  const { name, existing, store } = context;
  const input = readInput(importSchema, body);
  // Another cluster may have objects of the same names, so the stored connection is no default for a repeat.
  const implied = () => existing && onlyConnection(context, typeNamed(context, input.type), name);
  const [type, connection] = typeAndConnection(context, { ...input, connection: input.connection ?? implied() });
  const { identify } = importingOf(type);
  const ids = new Set(input.ids.map((id) => identify(id)));
  if (type.single && ids.size > 1) throw new DavitError('InvalidRequest', `ids: a ${type.name} is one object.`);

  // An import writes the declaration, so it may only repeat an earlier import, whether or not that succeeded.
  const keys = (await inventoryOf(store, existing)).map((entry) => entry.id);
  const recordOf = await store.objects(existing?.target?.key ?? connection).getMany(keys);
  // An interrupted import may have listed a key without claiming it, and such a key says nothing of the provider ID.
  const held = new Set(keys.filter((key) => recordOf(key).value).map((key) => providerIdOf(key, recordOf(key).value)));
  const repeated = existing?.lastGood ? [...ids].every((id) => held.has(id)) : [...held].every((id) => ids.has(id));
  const uids = Object.fromEntries(Object.entries(input.uids ?? {}).map(([id, uid]) => [identify(id), uid]));
  if (!repeated || Object.entries(uids).some(([id, uid]) => (recordOf(id).value?.uid ?? uid) !== uid)) {
    const advice = 'Import under a new name, or add the objects to its declaration and apply with adopt (--adopt).';
    throw new DavitError('AlreadyExists', `The resource ${name} exists already. ${advice}`);
  }
  const objects = await store.blobs.put(context.id, { ids: [...ids], uids, secrets: input.secrets });
  const nothingToDo = existing?.lastGood && `${name} has these objects already, so there is nothing to import.`;
  return { ...resolved(context, [type, connection], input.options ?? {}, { kind: 'import', objects }), nothingToDo };
}
