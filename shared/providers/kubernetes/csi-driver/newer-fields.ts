// The fields of a CSIDriver that a cluster may lack. A server whose feature gate is off accepts such a field and drops
// it, so only the object that the server returns shows whether the field works.
import { problemsError } from '../../../model/errors.ts';
import { isObject, isWithin, type JsonObject } from '../../../model/json.ts';
import type { Desired } from '../../../model/remote-object.ts';
import type { Answer } from '../api/client.ts';
import type { Cluster } from '../api/cluster.ts';
import { marked, Writes } from '../api/writes.ts';
import type { Declared } from '../expand.ts';
import { valueAt } from '../fields/paths.ts';
import type { KubernetesType } from '../life-cycle.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { parseId } from '../object-id.ts';
import { type NewerField, needsOf, newerFields } from './schema.ts';

/** Makes the type fail where the cluster would not store a declared field. Other declarations cost no request. */
export function checkingNewerFields<Properties>(type: KubernetesType<Properties>): KubernetesType<Properties> {
  return {
    ...type,

    async diff(cluster, proposal) {
      const { desired, known } = proposal;
      const { id, body } = desired;
      const { object } = body;
      const fields = declaredIn(object);
      const served = fields.length > 0 && (await cluster.discovery.exact(object.apiVersion, object.kind));
      if (!served) return type.diff(cluster, proposal);
      const dryRuns = new Writes(cluster, served, 'dry run');

      // These dry runs are not applies, because an apply stops at the first unknown field. If one is refused, the diff
      // gives the reason.
      if (known.uid === undefined) check(id, fields, await tryCreating(dryRuns, marked(object, known.mark)));
      else check(id, updatedIn(body), await dryRuns.merge(object, patchOf(body)));

      const diff = await type.diff(cluster, proposal);
      if ('state' in diff || diff.action !== 'replace') return diff;
      // With the gate off, an object that has the field keeps it through updates, but its successor does not get it.
      const successor = await tryCreating(dryRuns, marked(object, known.mark));
      if (!successor.ok) cluster.warn(`${id}: Davit could not check that the new object gets ${fields.join(', ')}.`);
      check(id, fields, successor);
      return diff;
    },

    async create(cluster, desired, known) {
      const result = await type.create(cluster, desired, known);
      if (result.state === 'written') await checkStored(cluster, desired, declaredIn(desired.body.object));
      return result;
    },

    async update(cluster, desired, known) {
      const result = await type.update(cluster, desired, known);
      if (result.state === 'written') await checkStored(cluster, desired, updatedIn(desired.body));
      return result;
    },
  };
}

const declaredIn = (object: JsonObject): NewerField[] =>
  (Object.keys(newerFields) as NewerField[]).filter((field) => valueAt(object, ['spec', field]) !== undefined);

/** An ignored field is sent only at creation. */
const updatedIn = ({ object, ignored }: Declared): NewerField[] =>
  declaredIn(object).filter((field) => !ignored.some((pointer) => isWithin(`/spec/${field}`, pointer)));

/** The patch leaves out the immutable fields. It has `tokenRequests`, which `serviceAccountTokenInSecrets` needs. */
function patchOf(declared: Declared): JsonObject {
  const keys = [...updatedIn(declared), 'tokenRequests'];
  const { spec } = declared.object;
  return { spec: Object.fromEntries(Object.entries(isObject(spec) ? spec : {}).filter(([key]) => keys.includes(key))) };
}

/** If the name is still in use, the server returns no object, so the dry run is repeated under another name. */
async function tryCreating(dryRuns: Writes, object: KubeObject): Promise<Answer> {
  const answer = await dryRuns.post(object);
  if (answer.status !== 409) return answer;
  return dryRuns.post({ ...object, metadata: { ...object.metadata, name: '', generateName: 'davit-dry-run-' } });
}

/** Catches what the plan could not check, as when a webhook was down and refused its dry runs. */
async function checkStored(cluster: Cluster, { id }: Desired<Declared>, fields: NewerField[]): Promise<void> {
  const live = fields.length > 0 && (await cluster.get(parseId(id)));
  if (live) check(id, fields, { ok: true, body: live, warnings: [] });
}

function check(id: string, fields: NewerField[], answer: Pick<Answer, 'ok' | 'body' | 'warnings'>): void {
  if (!answer.ok) return;
  const stored = declaredIn(answer.body);
  const problems = fields
    .filter((field) => !stored.includes(field))
    .map((field) => {
      const isUnknown = answer.warnings.some((text) => text.includes('unknown field') && text.includes(field));
      const [cause, remedy] = isUnknown ? ['does not know', 'Upgrade the cluster'] : ['drops', 'Turn the gate on'];
      return `${id}: the cluster ${cause} spec.${field}, which needs ${needsOf(field)}. ${remedy}, or leave the field out.`;
    });
  if (problems.length > 0) throw problemsError(problems);
}
