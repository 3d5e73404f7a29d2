import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import { fieldManager } from '../fields/managed-fields.ts';
import { type Path, without } from '../fields/paths.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { idOf } from '../object-id.ts';
import type { Answer } from './client.ts';
import type { Cluster } from './cluster.ts';
import { pathOf, type Served } from './discovery.ts';
import { fitToShow, nullFields } from './status.ts';

export const markKey = 'davit/mark';

/** Sent as a `resourceVersion`, it makes an apply create the object or fail with 409. No live object is that old. */
export const createOnly = { resourceVersion: '1' };

/** The object with our mark, and with the preconditions of the write. */
export function marked(object: KubeObject, mark: string, preconditions: JsonObject = {}): KubeObject {
  const annotations = { ...(isObject(object.metadata.annotations) && object.metadata.annotations), [markKey]: mark };
  return { ...object, metadata: { ...object.metadata, annotations, ...preconditions } };
}

/** Writes to one object, or only rehearses them. */
export class Writes {
  readonly cluster: Cluster;
  readonly served: Served;
  readonly #dryRun: boolean;

  constructor(cluster: Cluster, served: Served, mode: 'real' | 'dry run') {
    this.cluster = cluster;
    this.served = served;
    this.#dryRun = mode === 'dry run';
  }

  /** With `quiet`, the server's warnings are not passed on. */
  async apply(object: KubeObject, quiet = false): Promise<Answer> {
    const send = (body: JsonObject) => this.#patch(object, body, 'application/apply-patch+yaml', { force: 'true' });
    const first = await send(object);
    // Any other write drops a null that a CRD does not allow. Only the server knows where a null is a value.
    const nulls = refusedNulls(first, object);
    const answer = nulls.length > 0 ? await send(without(object, nulls) as JsonObject) : first;
    for (const warning of quiet ? [] : answer.warnings)
      this.cluster.warn(`${idOf(object)}: ${fitToShow(warning, answer.secrets)}`);
    return answer;
  }

  merge(object: KubeObject, patch: JsonObject): Promise<Answer> {
    return this.#patch(object, patch, 'application/merge-patch+json');
  }

  post(object: KubeObject): Promise<Answer> {
    const path = pathOf(this.served, object.metadata.namespace);
    return this.cluster.client.send({
      method: 'POST',
      path,
      body: object,
      query: { fieldManager },
      dryRun: this.#dryRun,
    });
  }

  #patch({ metadata }: KubeObject, body: JsonObject, contentType: string, query = {}): Promise<Answer> {
    const path = pathOf(this.served, metadata.namespace, metadata.name);
    const request = { path, body, contentType, query: { fieldManager, ...query }, dryRun: this.#dryRun };
    return this.cluster.client.send({ method: 'PATCH', ...request });
  }
}

/** Indexes are left out of the comparison, as the server counts the items of the merged list. */
function refusedNulls(answer: Answer, object: KubeObject): Path[] {
  const refused = nullFields(answer).map((field) => field.replace(/\[\d+\]/g, ''));
  const nameOf = (path: Path) => path.filter((step) => typeof step === 'string').join('.');
  return refused.length > 0 ? nullsIn(object, []).filter((path) => refused.includes(nameOf(path))) : [];
}

function nullsIn(value: Json | undefined, path: Path): Path[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => (item ? nullsIn(item, [...path, index]) : []));
  if (isObject(value)) return Object.entries(value).flatMap(([key, child]) => nullsIn(child, [...path, key]));
  return value === null ? [path] : [];
}
