import { inventoryOf } from '../../shared/engine/revisions/inventory.ts';
import type { Notifier, Services } from '../../shared/engine/services.ts';
import { clip, type Failure } from '../../shared/model/errors.ts';
import type { ReturnAddress } from '../../shared/model/stack.ts';
import { providerIdOf } from '../../shared/store/objects.ts';
import type { OperationRecord } from '../../shared/store/records.ts';
import type { Answer } from './response.ts';
import { sendAnswer } from './send.ts';

/** After two hours CloudFormation has stopped waiting, so there is no point in answering. */
const answerableMs = 2 * 3600 * 1000;

const warningsLength = 300;

/** Tells CloudFormation how an operation ended. */
export function replyToStack(services: Services): Notifier['reply'] {
  return async (to, operation, failure) => {
    const inTime = services.clock.now() - Date.parse(operation.createdAt) < answerableMs;
    const refusal = inTime
      ? await sendAnswer(to as ReturnAddress, await answerOf(services, operation, failure))
      : 'It could not be reached in time.';
    return refusal && `CloudFormation did not get the answer. ${refusal}`;
  };
}

async function answerOf(services: Services, operation: OperationRecord, failure?: Failure): Promise<Answer> {
  const { id, action, resource, warnings } = operation;
  if (!failure && action === 'delete') return { operation: id, warnings };
  if (!failure) return { operation: id, warnings, data: await dataOf(services, operation) };
  const unreachable = action === 'delete' && ['NetworkFailure', 'InvalidCredentials'].includes(failure.code);
  const advice = unreachable ? ` If it is gone for good, run "davit delete ${resource} --retain --force" first.` : '';
  return { operation: id, error: { ...failure, message: failure.message + advice } };
}

/**
 * The attributes for `Fn::GetAtt`. Requested outputs come first, because a response that is too large is cut from the
 * end.
 */
async function dataOf(
  { store }: Services,
  { resource: name, outputs, warnings }: OperationRecord,
): Promise<Answer['data']> {
  // CloudFormation may not show the reason of a success. An output cannot be empty, hence the word.
  const Warnings = outputs?.Warnings ?? (clip(warnings.join(' '), warningsLength) || 'none');
  const { value: resource } = await store.resources.get(name);
  const [only, another] = await inventoryOf(store, resource);
  if (!resource || !only || another) return { Name: name, Id: name, ...outputs, Warnings };

  const { value: record } = (await store.objectsOf(resource).getMany([only.id]))(only.id);
  const asked = { Name: name, Id: providerIdOf(only.id, record), ...outputs, Warnings };
  const scalars = Object.entries(record?.outputs ?? {}).flatMap(([key, value]) =>
    typeof value === 'object' || value === undefined || key in asked ? [] : [[key, String(value)]],
  );
  return { ...asked, ...Object.fromEntries(scalars) };
}
