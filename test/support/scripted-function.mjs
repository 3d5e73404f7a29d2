// Stands in for every function of the stack. It notes each invocation in a journal, and does as its event says.
import { appendFileSync, readFileSync } from 'node:fs';

const { JOURNAL: journal, NAME: name } = process.env;

async function perform(act) {
  if (act === 'throw') throw new RangeError(`${name} gave up`);
  if (act === 'exit') process.exit(3);
  if (act === 'hang') await new Promise(() => {});
  while (act === 'spin');
}

const nothingLeft = {
  toDeleteReplaced: 0,
  toCreate: 0,
  toUpdate: 0,
  notReady: 0,
  toDelete: 0,
  notGone: 0,
  toRunHooks: 0,
};

/** `script` lists each step's acts, one for each invocation. The last one repeats. */
async function step({ operation, script }, attempt) {
  const acts = script[name] ?? [{}];
  const act = acts[attempt] ?? acts.at(-1);
  await perform(act);
  const { planned = true, left = [], wait = 0, outcome = name === 'finish' ? 'succeeded' : undefined, bytes = 0 } = act;
  const counts = { ...nothingLeft, ...Object.fromEntries(left.map((work) => [work, 1])) };
  return { operation, script, planned, left: counts, waitSeconds: wait, outcome, padding: 'é'.repeat(bytes / 2) };
}

async function api(event) {
  const { act, bytes } = event.queryStringParameters ?? {};
  await perform(act);
  return { statusCode: 200, body: JSON.stringify(bytes ? 'x'.repeat(bytes) : { event, env: process.env }) };
}

export async function handler(event) {
  if (name === 'api') return api(event);
  const entry = JSON.stringify({ name, operation: event.operation }).slice(0, -1);
  const attempt = readFileSync(journal, 'utf8').split(entry).length - 1;
  appendFileSync(journal, `${JSON.stringify({ name, operation: event.operation, event })}\n`);
  return event.script && step(event, attempt);
}
