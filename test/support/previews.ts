// Sets what `davit plan --app` shows against what the deployment then does.
import { expect } from 'vitest';
import { commandIn } from './command.ts';

/** A server names a new pool or node template, so its ID differs between a plan and an apply. */
const subjectOf = ({ id, action }) => (action === 'create' && id.split('/').length !== 4 ? '(new)' : id);

/** The fields that a preview says may or may not change, each as "ID PATH". */
function openFields(items): string[] {
  const changes = items.flatMap((item) => item.members ?? item).flatMap((plan) => plan.changes);
  return changes.flatMap(({ id, note = '' }) => {
    const paths = /may or may not change: (.*?)\.( |$)/.exec(note)?.[1].split(', ') ?? [];
    return paths.map((path) => `${id} ${path}`);
  });
}

/** One line for each change and hook. A group's changes are those of its members. */
function linesOf(logicalId: string, plans, open: string[] = []): string[] {
  const pathsOf = ({ id, fields }) => fields.flatMap(({ path }) => (open.includes(`${id} ${path}`) ? [] : path));
  return plans.flatMap(({ changes, hooks = [] }) => [
    ...changes
      .filter(({ action }) => action !== 'unchanged')
      .map((change) => [logicalId, change.action, subjectOf(change), ...pathsOf(change)].join(' ')),
    ...hooks.map(({ event, id }) => `${logicalId} ${event} ${id}`),
  ]);
}

export const previewedLines = (items): string[] =>
  items.flatMap((item) => linesOf(item.path.split('/').at(-1), item.members ?? [item])).sort();

export function previewsOn(davit, { url, token }, folder: string) {
  const command = commandIn(folder, { DAVIT_URL: url, DAVIT_TOKEN: token });
  const read = async (path: string) => (await davit.request('GET', path)).body;

  async function deployedLines(responses, open: string[]): Promise<string[]> {
    const lines = responses.map(async ({ id, PhysicalResourceId }) => {
      const { items } = await read(`/v1/resources/${PhysicalResourceId}/operations`);
      const operation = await read(`/v1/operations/${items.find(({ action }) => action !== 'plan').id}`);
      if (!operation.ofGroup) return linesOf(id, [operation], open);
      const members = operation.changes.flatMap((member) => member.operation ?? []);
      return linesOf(id, await Promise.all(members.map((member) => read(`/v1/operations/${member}`))), open);
    });
    return (await Promise.all(lines)).flat().sort();
  }

  /** Previews, deploys, and expects the same changes of both. Gives the deployment's outcome, and the preview. */
  async function deployAsPreviewed(flags: string, deploy) {
    const { code, items, error } = await command.json(`plan ${flags}`);
    expect([code, error, items?.flatMap((item) => item.error ?? item.unchecked ?? [])]).toEqual([0, undefined, []]);
    const outcome = await deploy();
    expect(outcome.responses.filter(({ Status }) => Status !== 'SUCCESS')).toEqual([]);
    const lines = previewedLines(items);
    expect(lines).toEqual(await deployedLines(outcome.responses, openFields(items)));
    return { ...outcome, items, lines };
  }

  return { command, deployAsPreviewed };
}
