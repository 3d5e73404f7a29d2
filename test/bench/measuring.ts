import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { clusterAt, startCluster } from '../support/cluster.ts';
import { commandIn } from '../support/command.ts';
import { slowLinkTo } from './slow-link.ts';

export const runs = Number(process.env.BENCH_RUNS ?? 3);

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** A new control plane, once its controllers have done their start-up work, and an empty folder. */
export async function onFreshCluster(work, { distant = false } = {}) {
  const cluster = await startCluster();
  const folder = mkdtempSync(join(tmpdir(), 'davit-bench-'));
  const kubeconfig = join(folder, 'distant-kubeconfig');
  const closeLink = distant ? await slowLinkTo(cluster, kubeconfig) : undefined;
  try {
    await sleep(2000);
    return await work(distant ? clusterAt({ kubeconfig, bin: cluster.bin }) : cluster, folder);
  } finally {
    closeLink?.();
    await cluster.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The command in `folder`. It gives its JSON output, and throws unless it succeeded. */
export function davitIn(folder: string, env = {}) {
  return async (line: string) => {
    const result = await commandIn(folder, env).json(line);
    if (result.code !== 0) throw new Error(`davit ${line}: ${result.error?.message}`);
    return result;
  };
}

/**
 * One `davit serve`. `work` gets a function that points it at a new control plane, and runs something there. The server
 * starts with the first of those, two seconds before the run.
 */
export async function withServe(work, { distant = false } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'davit-bench-'));
  const kubeconfig = join(home, 'kubeconfig');
  let server: ReturnType<ReturnType<typeof commandIn>['start']>;
  async function runOn(cluster, run) {
    copyFileSync(cluster.kubeconfig, kubeconfig);
    if (!server) {
      server = commandIn(home).start(`serve --kubeconfig ${kubeconfig} --port 0`);
      await server.says('Davit is serving');
      await sleep(2000);
    }
    return run(davitIn(home), home, cluster);
  }
  try {
    return await work((run) => onFreshCluster((cluster) => runOn(cluster, run), { distant }));
  } finally {
    await server?.stop();
    rmSync(home, { recursive: true, force: true });
  }
}

/** Times each in turn. A control plane is busy for a moment after a write, which is no part of the next command. */
export async function timesOf(...commands: (() => Promise<unknown>)[]): Promise<number[]> {
  const times: number[] = [];
  for (const command of commands) {
    if (times.length > 0) await sleep(2000);
    times.push(await seconds(command));
  }
  return times;
}

/** The median of each column. */
export const medians = (rows: number[][]) => rows[0].map((_, column) => median(rows.map((row) => row[column])));

const shown = (value: number) => (value >= 100 ? value.toFixed(0) : value.toPrecision(value >= 1 ? 3 : 2));

/** Prints a row. A figure with `most` or `least` is held against it. */
export function report(label: string, value: number, { most, least, detail = '' } = {}): void {
  const missed = value > most || value < least;
  const target = most === undefined ? (least === undefined ? '' : `at least ${least}`) : `at most ${most}`;
  console.log(
    `${label.padEnd(52)}${shown(value).padStart(8)}  ${target.padEnd(14)}${missed ? 'MISSED  ' : '        '}${detail}`.trimEnd(),
  );
  if (missed) process.exitCode = 1;
}

export const versus = (ours: number, theirs: number) => `${shown(ours)} s / ${shown(theirs)} s`;
