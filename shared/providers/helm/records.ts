// Helm's own records of a release: reading them for a take-over, removing them, and writing one to hand the release back.
import { gunzipSync, gzipSync } from 'node:zlib';
import pMap from 'p-map';
import { DavitError } from '../../model/errors.ts';
import { type JsonObject, parseObject, stringifyJson } from '../../model/json.ts';
import type { Cluster, LiveObject } from '../kubernetes/api/cluster.ts';
import type { Served } from '../kubernetes/api/discovery.ts';
import { refusal } from '../kubernetes/api/status.ts';
import { Writes } from '../kubernetes/api/writes.ts';
import { isOurs } from '../kubernetes/fields/managed-fields.ts';
import { valueAt } from '../kubernetes/fields/paths.ts';
import type { KubeObject } from '../kubernetes/manifest/objects.ts';
import { identityOf, idOf } from '../kubernetes/object-id.ts';
import { sendDelete } from '../kubernetes/writing/delete.ts';
import type { HelmHook } from './render/request.ts';
import type { ChartRender, Place } from './stored-render.ts';

export interface HelmRecord {
  version: number;
  chart: { metadata: JsonObject };
  config?: JsonObject;
  manifest?: string;
  hooks?: HelmHook[];
  info?: { notes?: string };
}

const secrets: Served = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true, listable: true };
const maxRecordBytes = 128 * 2 ** 20;

const labelOf = ({ metadata }: LiveObject, name: string) => metadata.labels?.[name] ?? '';

/** Newest first. */
async function recordsOf(cluster: Cluster, { name, namespace }: Place): Promise<LiveObject[]> {
  const query = { labelSelector: `owner=helm,name=${name}` };
  const records = await cluster.list(secrets, { namespace, form: 'metadata', query });
  return records.sort((a, b) => Number(labelOf(b, 'version')) - Number(labelOf(a, 'version')));
}

/** Whether Helm manages a release of this name. One that was uninstalled with `--keep-history` is only history. */
export async function isWithHelm(cluster: Cluster, place: Place): Promise<boolean> {
  const [newest] = await recordsOf(cluster, place);
  return newest !== undefined && labelOf(newest, 'status') !== 'uninstalled';
}

/** The last deployed record, or the newest if none was. Its `version` is the newest's, so that Davit counts on from that. */
export async function readRecord(cluster: Cluster, place: Place): Promise<HelmRecord> {
  const release = `${place.namespace}/${place.name}`;
  const records = await recordsOf(cluster, place);
  const [newest] = records;
  const status = newest && labelOf(newest, 'status');
  if (!newest || status === 'uninstalled') {
    throw new DavitError(
      'NotFound',
      `Helm has no release ${release}. "helm list --all-namespaces" shows those it has.`,
    );
  }
  if (/^(pending-|uninstalling)/.test(status ?? '')) {
    const advice = 'Let that end, or if nothing is running, undo it with "helm rollback".';
    throw new DavitError('ResourceConflict', `Helm's release ${release} is ${status}. ${advice}`);
  }

  const chosen = records.find((record) => labelOf(record, 'status') === 'deployed') ?? newest;
  const record = decoded(valueAt(await cluster.get(identityOf(chosen), 'whole', secrets), ['data', 'release']));
  if (!valueAt(record, ['chart', 'metadata'])) {
    throw new DavitError(
      'InvalidRequest',
      `${idOf(chosen)} is not a record of Helm 3 or 4, so it cannot be taken over.`,
    );
  }
  return { ...(record as unknown as HelmRecord), version: Number(labelOf(newest, 'version')) };
}

/** Helm gzips the JSON and encodes it in base64, and the Secret encodes that once more. */
function decoded(data: unknown): JsonObject | undefined {
  const packed = Buffer.from(Buffer.from(String(data), 'base64').toString(), 'base64');
  try {
    return parseObject(gunzipSync(packed, { maxOutputLength: maxRecordBytes }).toString());
  } catch {
    return undefined;
  }
}

/** Without its records, `helm uninstall` deletes nothing. The newest goes last, as it is the one that a retry reads. */
export async function removeRecords(cluster: Cluster, place: Place): Promise<void> {
  for (const record of (await recordsOf(cluster, place)).toReversed()) {
    const answer = await sendDelete(cluster, identityOf(record), { uid: record.metadata.uid });
    if (answer && !answer.ok && answer.status !== 404) throw refusal(`${idOf(record)} cannot be deleted`, answer);
  }
}

export type HandedBack = Pick<
  ChartRender,
  keyof Place | 'revision' | 'metadata' | 'config' | 'objects' | 'hooks' | 'notes'
>;

/** Gives Davit's fields to Helm, and writes the record that `helm upgrade` goes on from. */
export async function handBack(cluster: Cluster, release: HandedBack): Promise<void> {
  if (await isWithHelm(cluster, release)) return;
  await pMap(release.objects, (object) => giveFieldsToHelm(cluster, object), { concurrency: 16 });
  const [history] = await recordsOf(cluster, release);
  const version = Math.max(release.revision, history ? Number(labelOf(history, 'version')) + 1 : 1);
  const answer = await new Writes(cluster, secrets, 'real').post(recordSecret(release, version));
  if (!answer.ok) throw refusal("Writing Helm's record", answer);
}

/** Otherwise a field that a later chart drops would stay, and one that it changes would be a conflict. */
async function giveFieldsToHelm(cluster: Cluster, object: KubeObject): Promise<void> {
  const served = await cluster.locate(identityOf(object));
  const live = served && (await cluster.get(identityOf(object), 'metadata', served));
  const { managedFields: entries = [], resourceVersion } = live?.metadata ?? {};
  if (!served || !live || !entries.some(isOurs)) return;
  const managedFields = entries
    .filter(({ manager, subresource }) => manager !== 'helm' || subresource)
    .map((entry) => (isOurs(entry) ? { ...entry, manager: 'helm' } : entry));
  const answer = await new Writes(cluster, served, 'real').merge(live, {
    metadata: { resourceVersion, managedFields },
  });
  if (answer.status === 409) return giveFieldsToHelm(cluster, object);
  if (!answer.ok && answer.status !== 404) throw refusal(idOf(object), answer);
}

function recordSecret(
  { name, namespace, metadata, config, objects, hooks, notes }: HandedBack,
  version: number,
): KubeObject {
  const now = new Date().toISOString();
  const record = {
    name,
    namespace,
    version,
    apply_method: 'ssa',
    info: { first_deployed: now, last_deployed: now, status: 'deployed', description: 'Handed back by Davit', notes },
    chart: { metadata },
    config,
    manifest: objects.map((object) => `---\n${stringifyJson(object)}\n`).join(''),
    hooks: hooks.map(({ object, events, weight, deletePolicies }) => ({
      name: object.metadata.name,
      kind: object.kind,
      path: idOf(object),
      manifest: stringifyJson(object),
      events,
      weight,
      delete_policies: deletePolicies,
    })),
  };
  const labels = { owner: 'helm', name, status: 'deployed', version: String(version) };
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'helm.sh/release.v1',
    metadata: { name: `sh.helm.release.v1.${name}.v${version}`, namespace, labels },
    data: { release: Buffer.from(gzipSync(stringifyJson(record)).toString('base64')).toString('base64') },
  };
}
