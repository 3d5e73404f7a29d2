import { setTimeout as sleep } from 'node:timers/promises';
import type { Download } from '../../shared/custom-resource/assets.ts';
import { readDeclaration, readRemoval } from '../../shared/custom-resource/properties.ts';
import { enqueue, type QueuedSubmission } from '../../shared/engine/requests/submit.ts';
import type { EntranceServices } from '../../shared/engine/services.ts';
import type { Connections } from '../../shared/model/connection.ts';
import { DavitError, type Failure } from '../../shared/model/errors.ts';
import { inOrder, stringifyJson } from '../../shared/model/json.ts';
import { stackPolicy } from '../../shared/model/stack.ts';
import { logger, withoutValues } from '../wiring/lambda.ts';
import { allowedSeconds, readRequest, type StackRequest, sentAt } from './request.ts';
import { sendAnswer } from './send.ts';

interface StackServices extends EntranceServices {
  download: Download;
  /** Those of the settings. */
  connections: Connections;
}

function failureOf(error: unknown): Failure {
  if (error instanceof DavitError) return error.failure;
  const shown = withoutValues(error);
  logger.error('Request failed', { error: shown });
  const advice = "The log of Davit's cloudformation function has more.";
  return { code: 'InternalFailure', message: `Davit could not take the request (${shown.name}). ${advice}` };
}

/**
 * The limit for submitting a request. It is below the function's timeout, so that a hung AWS call can still be reported
 * to the stack.
 */
const timeoutMs = 35_000;

/**
 * Turns CloudFormation's request into an operation, which answers the stack when it finishes. This function answers
 * only if no operation could be made, and for a connection.
 */
export async function receiveRequest(services: StackServices, event: unknown): Promise<void> {
  const request = readRequest(event);
  const { stackId, logicalId, requestId } = request.to;
  logger.info('Request received', { type: request.type, resource: request.name, stackId, logicalId, requestId });

  const timer = new AbortController();
  const timeUp = async () => {
    await sleep(timeoutMs, undefined, { signal: timer.signal });
    throw new DavitError('NetworkFailure', 'Davit could not reach S3, its table or its key in time. Deploy again.');
  };
  const work = request.isConnection ? changeConnection(services, request) : submit(services, request);
  const outcome = await Promise.race([work, timeUp()])
    .catch(failureOf)
    .finally(() => timer.abort());
  if (typeof outcome === 'object') await sendAnswer(request.to, { error: outcome });
  else if (outcome) await sendAnswer({ ...request.to, physicalId: outcome }, {});
}

/** The schemas of connections bring every provider along, which a request for a resource need not load. */
async function changeConnection(services: StackServices, request: StackRequest): Promise<string> {
  return (await import('./connection.ts')).changeConnection(services, request);
}

async function submit(services: StackServices, request: StackRequest): Promise<void> {
  const received = services.clock.now();
  const { type, name, to, properties, oldProperties } = request;
  const digest = (...pair: unknown[]) => services.store.keyring.digest(stringifyJson(inOrder(pair)));
  const submission: QueuedSubmission = {
    name,
    action: type === 'Delete' ? 'delete' : 'apply',
    caller: to.stackId,
    requestId: to.requestId,
    idempotency: { key: to.requestId, label: 'RequestId', content: type },
    order: { time: sentAt(request) ?? received },
    policy: stackPolicy({ id: to.stackId, logicalId: to.logicalId }),
    replyTo: { address: to, latest: received + allowedSeconds(request) * 1000 },
    ...(await read(services, request).catch((error) => ({ input: { refusal: failureOf(error) } }))),
  };
  const attempt = async () => {
    if (type !== 'Update') return enqueue(services, submission);
    const update = { own: await digest(oldProperties, properties), reverse: await digest(properties, oldProperties) };
    return enqueue(services, { ...submission, update });
  };
  // A write that reported a failure may still have been stored. The retry then finds the operation, so the stack is not
  // answered twice.
  await attempt().catch(attempt);
}

async function read(
  { download }: StackServices,
  { type, properties }: StackRequest,
): Promise<Pick<QueuedSubmission, 'input' | 'requestedOutputs'>> {
  if (type === 'Delete') return { input: { command: readRemoval(properties) } };
  if (type !== 'Create' && type !== 'Update') {
    throw new DavitError('InvalidRequest', 'RequestType: must be Create, Update or Delete.');
  }
  const { command, requestedOutputs } = await readDeclaration(properties, download);
  return { input: { command }, requestedOutputs };
}
