// A group of independent members: how its time grows, and what running members side by side gains over a slow link.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { limits } from '../../shared/model/limits.ts';
import { configMap } from '../support/objects.ts';
import { median, report, runs, seconds, versus, withServe } from './measuring.ts';
import { slowLinkTo } from './slow-link.ts';

const keys = (size: number) => Array.from({ length: size }, (_, index) => `m${index}`);

function resource(name: string) {
  return {
    type: 'kubernetes_manifest',
    properties: { manifest: JSON.stringify(configMap(name)), namespace: 'default' },
  };
}

/** Writes the declaration, and gives the command that applies it. */
function applying(folder: string, name: string, declaration): string {
  writeFileSync(join(folder, `${name}.json`), JSON.stringify(declaration));
  return `apply ${name} -f ${name}.json`;
}

export function applyingGroup(folder: string, name: string, size: number): string {
  const resources = Object.fromEntries(keys(size).map((key) => [key, resource(`${name}-${key}`)]));
  return applying(folder, name, { type: 'davit_group', properties: { resources } });
}

export const groups = () =>
  withServe((afresh) =>
    afresh(async (davit, folder, cluster) => {
      const time = (...lines: string[]) =>
        seconds(async () => {
          for (const line of lines) await davit(line);
        });
      await time(applyingGroup(folder, 'warm-up', 20));

      const times = { small: [], large: [], together: [], inTurn: [] };
      for (let run = 0; run < runs; run++) {
        times.small.push(await time(applyingGroup(folder, `small-${run}`, 20)));
        times.large.push(await time(applyingGroup(folder, `large-${run}`, 200)));
      }
      const close = await slowLinkTo(cluster, join(folder, 'kubeconfig'));
      for (let run = 0; run < runs; run++) {
        times.together.push(await time(applyingGroup(folder, `distant-${run}`, 20)));
        const names = keys(20).map((key) => `single-${run}-${key}`);
        times.inTurn.push(await time(...names.map((name) => applying(folder, name, resource(name)))));
      }
      close();

      const row = (label: string, ours: number[], theirs: number[], most: number) =>
        report(label, median(ours) / median(theirs), { most, detail: versus(median(ours), median(theirs)) });
      row('A group of 200 members / of 20', times.large, times.small, 12);
      row('A group of 20 / 20 applies in turn, distant', times.together, times.inTurn, 0.5);
    }),
  );

/** A Task has five events in an execution's history, a Choice two, and a Wait two. */
const eventsPerRound = 9;

export const largestGroup = () =>
  withServe((afresh) =>
    afresh(async (davit, folder) => {
      let answer: object;
      const time = await seconds(async () => {
        answer = await davit(applyingGroup(folder, 'largest', limits.members));
      });
      // A step's log line holds the facts that travel through the execution, and more.
      const rounds = readFileSync(join(folder, '.davit/logs/group.log'), 'utf8')
        .split('\n')
        .filter((line) => line.includes('Step ended'));
      const detail = `${limits.members} members in ${time.toFixed(0)} s`;
      report('The largest group: history / its limit', ((rounds.length + 1) * eventsPerRound) / 25_000, {
        most: 1,
        detail,
      });
      report('Its largest state / the limit', Math.max(...rounds.map(({ length }) => length)) / 262_144, { most: 1 });
      report("Its operation / the limit of Lambda's answer", JSON.stringify(answer).length / limits.answerBytes, {
        most: 1,
      });
    }),
  );
