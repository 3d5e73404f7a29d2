// A function's worker under simulated time: what a step asks a Wait state to pass is added to the clock instead.
import { getEnvironmentData, parentPort } from 'node:worker_threads';

const skipped = getEnvironmentData('skipped milliseconds');
const realNow = Date.now;
Date.now = () => realNow() + Number(Atomics.load(skipped, 0));

const post = parentPort.postMessage.bind(parentPort);
parentPort.postMessage = (message) => {
  const progress = message.payload && JSON.parse(message.payload);
  if (!(progress?.waitSeconds > 0)) return post(message);
  Atomics.add(skipped, 0, BigInt(progress.waitSeconds * 1000));
  post({ ...message, payload: JSON.stringify({ ...progress, waitSeconds: 0 }) });
};

await import('../../dist/cli/lambda-worker.js');
