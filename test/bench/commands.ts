// Whole commands beside kubectl and OpenTofu. No tool waits for readiness, as kubectl cannot; all wait until objects are gone.
import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { tofuIn } from '../support/tofu.ts';
import { floorTimes } from './floor.ts';
import { medians, onFreshCluster, report, runs, timesOf, versus, withServe } from './measuring.ts';
import { workloads } from './workloads.ts';

const phases = ['first apply', 'unchanged', 'delete'];

const timed = (apply, remove) =>
  timesOf(
    () => apply('create'),
    () => apply('unchanged'),
    remove,
  );

export function davitTimes(davit, folder: string, text: string): Promise<number[]> {
  writeFileSync(join(folder, 'manifest.yaml'), text);
  const does = async (line: string, action: string) =>
    assert.deepEqual(Object.keys((await davit(line)).summary), [action]);
  return timed(
    (action) => does('apply bench -f manifest.yaml -n default --no-wait', action),
    () => does('delete bench', 'delete'),
  );
}

const tools = {
  kubectl(cluster, _folder, file) {
    const apply = () => cluster.kubectl(['apply', '--server-side', '-f', file]);
    // Instances of a CRD in the same file fail the first time.
    return timed(
      () => apply().catch(apply),
      () => cluster.kubectl(['delete', '--ignore-not-found', '-f', file]),
    );
  },

  floor: (cluster, _folder, _file, text) => floorTimes(cluster, text),

  async tofu(cluster, folder, _file, text) {
    const tofu = await tofuIn(folder, cluster);
    const objects = loadAll(text).filter(Boolean);
    for (const object of objects) {
      if ((await cluster.collectionOf(object, 'default')).includes('/namespaces/'))
        object.metadata.namespace ??= 'default';
    }
    writeFileSync(join(folder, 'objects.json'), JSON.stringify({ ...objects }));
    writeFileSync(
      join(folder, 'main.tf'),
      'resource "kubernetes_manifest" "all" {\n for_each = jsondecode(file("objects.json"))\n manifest = each.value\n}\n',
    );
    await tofu('init');
    return timed(
      () => tofu('apply', '-auto-approve'),
      () => tofu('destroy', '-auto-approve'),
    );
  },
};

function once(tool: string, { text, distant }) {
  function run(cluster, folder: string) {
    const file = join(folder, 'manifest.yaml');
    writeFileSync(file, text);
    return tools[tool](cluster, folder, file, text);
  }
  return onFreshCluster(run, { distant });
}

const chosen = () => workloads().filter(({ name }) => new RegExp(process.env.BENCH_ONLY ?? '').test(name));

/** Each run has a new server. On loopback, that server then does the same on another control plane, warm. */
export async function besideKubectl(): Promise<void> {
  for (const work of chosen()) {
    const times = { cold: [], warm: [], kubectl: [], floor: [] };
    async function lives(afresh) {
      const life = () => afresh((davit, folder) => davitTimes(davit, folder, work.text));
      times.cold.push(await life());
      if (!work.distant) times.warm.push(await life());
    }
    for (let run = 0; run < runs; run++) {
      await withServe(lives, work);
      times.kubectl.push(await once('kubectl', work));
      times.floor.push(await once('floor', work));
    }
    const [cold, warm, theirs, floor] = Object.values(times).map((all) => all.length > 0 && medians(all));
    for (const [at, phase] of phases.entries()) {
      const warmly = warm ? `; warm ${(warm[at] / theirs[at]).toFixed(2)}, ${warm[at].toFixed(2)} s` : '';
      const detail = `${versus(cold[at], theirs[at])}${warmly}; floor ${(floor[at] / theirs[at]).toPrecision(2)}`;
      report(`${work.name}, ${phase}: Davit / kubectl`, cold[at] / theirs[at], { most: work.most[at], detail });
    }
  }
}

/** Once, as OpenTofu takes minutes. */
export async function besideTofu(): Promise<void> {
  for (const work of chosen().filter(({ tofu }) => tofu)) {
    const ours = await withServe((afresh) => afresh((davit, folder) => davitTimes(davit, folder, work.text)));
    const theirs = await once('tofu', work);
    for (const [at, phase] of phases.entries()) {
      const detail = versus(theirs[at], ours[at]);
      report(`${work.name}, ${phase}: OpenTofu / Davit`, theirs[at] / ours[at], { least: 10, detail });
    }
  }
}
