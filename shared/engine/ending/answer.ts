import { providerIdOf } from '../../store/objects.ts';
import type { OperationRecord, Result } from '../../store/records.ts';
import { inventoryOf } from '../inventory.ts';
import type { Answer, Services } from '../services.ts';
import { endingOf } from './settle.ts';

export async function answerOf(services: Services, operation: OperationRecord, result: Result): Promise<Answer> {
  const { id, action, resource, warnings } = operation;
  if (result.status === 'succeeded') {
    return { operation: id, warnings, data: action === 'delete' ? undefined : await dataOf(services, operation) };
  }
  const { error, message = '' } = endingOf(operation, result);
  const failure = error ?? { code: 'ResourceConflict', message };
  const unreachable = action === 'delete' && ['NetworkFailure', 'InvalidCredentials'].includes(failure.code);
  const advice = unreachable ? ` If it is gone for good, run "davit delete ${resource} --retain --force" first.` : '';
  return { operation: id, error: { ...failure, message: failure.message + advice } };
}

/** What was asked for comes first, as the rest is dropped where there is no room. */
async function dataOf({ store }: Services, { resource: name, values }: OperationRecord): Promise<Answer['data']> {
  const { value: resource } = await store.resources.get(name);
  const [only, another] = await inventoryOf(store, resource);
  if (!resource || !only || another) return { Name: name, Id: name, ...values };

  const { value: record } = (await store.objectsOf(resource).getMany([only.id]))(only.id);
  const asked = { Name: name, Id: providerIdOf(only.id, record), ...values };
  const scalars = Object.entries(record?.outputs ?? {}).flatMap(([key, value]) =>
    typeof value === 'object' || value === undefined || key in asked ? [] : [[key, String(value)]],
  );
  return { ...asked, ...Object.fromEntries(scalars) };
}
