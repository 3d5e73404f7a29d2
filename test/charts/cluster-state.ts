// What a tool has left in a cluster, in a form that can be compared with another cluster's.
import { loadAll } from 'js-yaml';

const serverSet = [
  /^\/status(\/|$)/,
  /^\/metadata\/(uid|resourceVersion|generation|creationTimestamp|managedFields)(\/|$)/,
  /^\/metadata\/annotations\/(deployment.kubernetes.io\/revision|deprecated.daemonset.template.generation)$/,
  /^\/spec\/(volumeName|clusterIP|clusterIPs\/\d+|healthCheckNodePort|ports\/\d+\/nodePort)$/,
  /\/(batch.kubernetes.io\/)?controller-uid$/,
];
const davitsMarks = /^\/metadata\/annotations\/davit\/(mark|hook-run)$/;

/** Each leaf's value by its path. An empty map or list is a leaf. */
function leavesOf(value, path = ''): [string, unknown][] {
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return children.length > 0 ? children.flatMap(([key, child]) => leavesOf(child, `${path}/${key}`)) : [[path, value]];
}

/** The fields, as `Kind/name/path`, in which two outputs of `helm template` differ. */
export function randomFields(...renders: string[]): Set<string> {
  const [first, second] = renders.map((text) => {
    const objects = loadAll(text, { json: true }).flatMap((document) => document?.items ?? document ?? []);
    const leaves = objects.flatMap(({ stringData, ...object }) =>
      leavesOf({ ...object, data: { ...object.data, ...stringData } }, `${object.kind}/${object.metadata?.name}`),
    );
    return new Map(leaves.map(([path, value]) => [path, JSON.stringify(value)]));
  });
  return new Set([...first.keys()].filter((path) => first.get(path) !== second.get(path)));
}

async function everyObject(cluster) {
  const read = async (path: string) => JSON.parse((await cluster.send('GET', path)).text);
  const { groups } = await read('/apis');
  const objects = [];
  for (const { name: group, preferredVersion } of [{ name: '_' }, ...groups]) {
    const root = preferredVersion ? `/apis/${preferredVersion.groupVersion}` : '/api/v1';
    // An aggregated API has no backend here.
    if ((await cluster.send('GET', root)).status === 503) continue;
    for (const { name, kind, verbs } of (await read(root)).resources) {
      if (!verbs.includes('list') || !verbs.includes('create') || kind === 'Event') continue;
      objects.push(...(await read(`${root}/${name}`)).items.map((object) => ({ group, kind, object })));
    }
  }
  return objects;
}

/**
 * The fields of every object that `manager` has written, by the object's ID, apart from Helm's records. The whole cluster
 * is listed, so that hooks and whatever else a tool leaves count too.
 */
export async function stateOf(cluster, manager: string, random: Set<string>) {
  const written = (await everyObject(cluster)).filter(
    ({ object: { type, metadata } }) =>
      type !== 'helm.sh/release.v1' &&
      !metadata.deletionTimestamp &&
      metadata.managedFields?.some((entry) => entry.manager === manager),
  );
  return Object.fromEntries(
    written.map(({ group, kind, object }) => {
      const { namespace = '_', name } = object.metadata;
      const fields = leavesOf(object)
        .filter(([path]) => ![...serverSet, davitsMarks].some((pattern) => pattern.test(path)))
        .map(([path, value]) => [path, random.has(`${kind}/${name}${path}`) ? '(random)' : value]);
      return [`${group}/${kind}/${namespace}/${name}`, Object.fromEntries(fields)];
    }),
  );
}

/** One line for each object or field that differs, as a diff of whole states would be megabytes long. */
export function differences(ours, helms): string[] {
  const keys = (a, b) => [...new Set([...Object.keys(a), ...Object.keys(b)])];
  const shown = (value) => JSON.stringify(value)?.slice(0, 200) ?? 'nothing';
  return keys(ours, helms).flatMap((id) => {
    if (!ours[id] || !helms[id]) return [`${id}: only with ${ours[id] ? 'Davit' : 'Helm'}`];
    return keys(ours[id], helms[id])
      .filter((path) => JSON.stringify(ours[id][path]) !== JSON.stringify(helms[id][path]))
      .map((path) => `${id} ${path}: ${shown(ours[id][path])} with Davit, ${shown(helms[id][path])} with Helm`);
  });
}
