import { importSchema } from '../../model/command.ts';
import { DavitError } from '../../model/errors.ts';
import { readInput } from '../../model/input/read-input.ts';
import { providerIdOf } from '../../store/objects.ts';
import { onlyConnection, typeNamed } from '../catalog.ts';
import { inventoryOf } from '../inventory.ts';
import type { Catalog, Services } from '../services.ts';
import { type Resolved, resolved, type Subject, target } from './subject.ts';

export async function importing(services: Services & Catalog, subject: Subject, body: unknown): Promise<Resolved> {
  const { name, existing } = subject;
  const input = readInput(importSchema, body);
  // Another cluster may have objects of the same names, so the stored connection is no default for a repeat.
  const implied = () => existing && onlyConnection(services, typeNamed(services, input.type), name);
  const [type, connection] = target(services, subject, { ...input, connection: input.connection ?? implied() });
  const ids = new Set(input.ids.map((id) => type.identify(id)));
  if (type.single && ids.size > 1) throw new DavitError('InvalidRequest', `ids: a ${type.name} is one object.`);

  // An import writes the declaration, so it may only repeat itself: one that succeeded, or one that did not.
  const keys = (await inventoryOf(services.store, existing)).map((entry) => entry.id);
  const recordOf = await services.store.objects(existing?.target?.key ?? connection).getMany(keys);
  // An interrupted import may have listed a key without claiming it, and such a key says nothing of the provider ID.
  const claimed = keys.filter((key) => recordOf(key).value);
  const held = new Set(claimed.map((key) => providerIdOf(key, recordOf(key).value)));
  const repeated = existing?.lastGood ? [...ids].every((id) => held.has(id)) : [...held].every((id) => ids.has(id));
  const uids = Object.fromEntries(Object.entries(input.uids ?? {}).map(([id, uid]) => [type.identify(id), uid]));
  const namesakes = Object.entries(uids).some(([id, uid]) => (recordOf(id).value?.uid ?? uid) !== uid);
  if (!repeated || namesakes) {
    const advice = 'Import under a new name, or add the objects to its declaration and apply with adopt (--adopt).';
    throw new DavitError('AlreadyExists', `The resource ${name} exists already. ${advice}`);
  }
  const objects = await services.store.blobs.put(subject.operation, { ids: [...ids], uids, secrets: input.secrets });
  const goal = { kind: 'import' as const, objects };
  const moot = existing?.lastGood && `${name} has these objects already, so there is nothing to import.`;
  return { ...resolved(subject, type, connection, input.options ?? {}, goal), moot };
}
