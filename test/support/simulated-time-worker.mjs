// A function's worker under simulated time: what a step asks a Wait state to pass is added to the clock instead.
import { getEnvironmentData, parentPort } from 'node:worker_threads';

const skipped = getEnvironmentData('skipped milliseconds');
const realNow = Date.now;
Date.now = () => realNow() + Number(Atomics.load(skipped, 0));

const post = parentPort.postMessage.bind(parentPort);
parentPort.postMessage = (message) => {
  const cursor = message.payload && JSON.parse(message.payload);
  if (!(cursor?.wait > 0)) return post(message);
  Atomics.add(skipped, 0, BigInt(cursor.wait * 1000));
  post({ ...message, payload: JSON.stringify({ ...cursor, wait: 0 }) });
};

await import('../../dist/cli/lambda-worker.js');
