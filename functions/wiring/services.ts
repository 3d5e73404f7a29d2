import { setTimeout as sleep } from 'node:timers/promises';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { KMSClient } from '@aws-sdk/client-kms';
import type { Services } from '../../shared/engine/services.ts';
import { Store } from '../../shared/store/store.ts';

export const clientSettings = {
  maxAttempts: 5,
  // Without this cache, the SDK sorts its middleware again for every call.
  cacheMiddleware: true,
  // The SDK has no timeouts by default, so one lost packet would hang the function until Lambda ends it.
  requestHandler: { connectionTimeout: 3000, requestTimeout: 10_000, throwOnRequestTimeout: true },
};

/** A variable that the stack sets for this function. */
export function setting(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`The function's environment has no ${name}.`);
  return value;
}

export const kms = new KMSClient(clientSettings);
export const dynamodb = new DynamoDBClient(clientSettings);
// Most calls go to DynamoDB, so middleware that those do not need is removed to save time.
for (const name of ['logger', 'getUserAgent', 'recursionDetection'])
  dynamodb.middlewareStack.remove(`${name}Middleware`);

export const services: Services = {
  clock: { now: Date.now, sleep },
  store: new Store({
    dynamodb,
    table: setting('DAVIT_TABLE'),
    kms,
    key: setting('DAVIT_KEY'),
    now: Date.now,
  }),
};
