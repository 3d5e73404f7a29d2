// The entry of a function's worker thread: the part that Lambda's Node.js runtime plays.
import { parentPort, workerData } from 'node:worker_threads';
import type { Fault, Invocation, WorkerMessage, WorkerSetup } from './lambda/invocation.ts';

const setup: WorkerSetup = workerData;
const handler = (await import(setup.module))[setup.handler];
if (typeof handler !== 'function') throw new Error(`${setup.module} does not export ${setup.handler}`);

const send = (message: WorkerMessage) => parentPort?.postMessage(message);

function faultOf(error: unknown): Fault {
  if (!(error instanceof Error)) return { errorType: typeof error, errorMessage: String(error), trace: [] };
  return { errorType: error.name, errorMessage: error.message, trace: error.stack?.split('\n') ?? [] };
}

parentPort?.on('message', async ({ requestId, payload, deadline }: Invocation) => {
  const context = {
    awsRequestId: requestId,
    invokedFunctionArn: setup.functionArn,
    functionName: process.env.AWS_LAMBDA_FUNCTION_NAME,
    functionVersion: process.env.AWS_LAMBDA_FUNCTION_VERSION,
    memoryLimitInMB: process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
    logGroupName: process.env.AWS_LAMBDA_LOG_GROUP_NAME,
    logStreamName: process.env.AWS_LAMBDA_LOG_STREAM_NAME,
    callbackWaitsForEmptyEventLoop: true,
    getRemainingTimeInMillis: () => Math.max(0, deadline - Date.now()),
  };
  try {
    send({ requestId, payload: JSON.stringify(await handler(JSON.parse(payload), context)) ?? 'null' });
  } catch (error) {
    send({ requestId, fault: faultOf(error) });
  }
});
send('ready');
