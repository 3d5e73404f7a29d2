import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { paginateScan } from '@aws-sdk/client-dynamodb';
import { clientsFor, localNames } from '../aws.ts';

async function itemsOf(aws) {
  const items = [];
  const pages = paginateScan({ client: clientsFor(aws).dynamodb }, { TableName: localNames().table });
  for await (const { Items } of pages) items.push(...Items);
  return items;
}

/** What is amiss in a stack whose resources have all been deleted, by the raw table and the events that went out. */
export async function leftovers({ stack: { aws }, dataDir }, answers = []): Promise<string[]> {
  const lines = readFileSync(join(dataDir, 'events.jsonl'), 'utf8').trim().split('\n');
  const events = lines.map((line) => JSON.parse(line).detail);
  const items = await itemsOf(aws);
  const applications = new Map<string, string>();
  const told = (statuses: string[]) => [...new Set(statuses)].join() || 'nothing';
  const amiss: string[] = [];

  for (const { pk, sk, data, listed } of items) {
    if (/^(object|resource)#/.test(pk.S)) amiss.push(`${pk.S} ${sk.S} is still stored: ${data.S}`);
    if (!pk.S.startsWith('operation#')) continue;
    const { id, status, execution, reply, requestId, approvedPlan, health } = JSON.parse(data.S);
    if (listed) amiss.push(`${id} is ${status}, and still waits for the sweep`);
    // A request with nothing to do has neither an execution nor an event.
    const published = told(events.filter((event) => event.id === id).map((event) => event.status));
    if (execution && published !== status) amiss.push(`${id} is ${status}, but its events say ${published}`);
    if (approvedPlan && status === 'succeeded') {
      if (applications.has(approvedPlan)) amiss.push(`${id} and ${applications.get(approvedPlan)} applied one plan`);
      applications.set(approvedPlan, id);
    }
    const changed = health && health.state !== (health.previous ?? 'healthy') ? health.state : 'nothing';
    const announced = told(events.filter((event) => event.operation === id).map((event) => event.health.state));
    if (announced !== changed) amiss.push(`${id} changed the health to ${changed}, but its events say ${announced}`);
    const answered = told(answers.filter(({ RequestId }) => RequestId === requestId).map(({ Status }) => Status));
    if (reply && answered !== (status === 'succeeded' ? 'SUCCESS' : 'FAILED')) {
      amiss.push(`${id} is ${status}, but its stack was told ${answered}`);
    }
  }
  return amiss;
}

/** Lets every operation expire, and gives the blobs that the sweep leaves. One sweep reviews only so many. */
export async function blobsLeft({ davit, sweep }): Promise<string[]> {
  const blobs = async () =>
    (await itemsOf(davit.stack.aws)).flatMap(({ pk }) => (pk.S.startsWith('blob#') ? pk.S : []));
  davit.skip(31 * 24 * 3600);
  for (let before = await blobs(); ; ) {
    await sweep();
    const after = await blobs();
    if (after.length === before.length) return after;
    before = after;
  }
}
