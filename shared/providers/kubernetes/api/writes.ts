import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import { fieldManager } from '../fields/managed-fields.ts';
import { type Path, without } from '../fields/paths.ts';
import { isMachineConfig } from '../machine-configs/kind.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { identityOf, idOf } from '../object-id.ts';
import type { Answer } from './client.ts';
import { accepting, type Cluster, type Form } from './cluster.ts';
import { pathOf, type Served } from './discovery.ts';
import { fitToShow, nullFields } from './status.ts';

export const markKey = 'davit/mark';

/**
 * A precondition that makes an apply create-only. No live object has this `resourceVersion`, so the apply fails with
 * 409 if the object exists.
 */
export const createOnly = { resourceVersion: '1' };

/** An apply is a PATCH, and an ordinary Rancher user may not patch a machine config that does not exist yet. */
const mayOnlyBePosted = (object: KubeObject) =>
  isMachineConfig(identityOf(object)) && object.metadata.resourceVersion === createOnly.resourceVersion;

/** The object with our mark, and with the preconditions of the write. */
export function marked(object: KubeObject, mark: string, preconditions: JsonObject = {}): KubeObject {
  const annotations = { ...(isObject(object.metadata.annotations) && object.metadata.annotations), [markKey]: mark };
  return { ...object, metadata: { ...object.metadata, annotations, ...preconditions } };
}

/** Sends the writes for one kind, for real or as dry runs. */
export class Writes {
  readonly cluster: Cluster;
  readonly served: Served;
  readonly #dryRun: boolean;
  readonly #accept: string | undefined;

  /** `form` is how much of the written object the caller needs back. */
  constructor(cluster: Cluster, served: Served, mode: 'real' | 'dry run', form: Form = 'whole') {
    this.#accept = accepting(form);
    this.cluster = cluster;
    this.served = served;
    this.#dryRun = mode === 'dry run';
  }

  /** A server-side apply. With `quiet`, the server's warnings are not passed on to the user. */
  async apply(object: KubeObject, quiet = false): Promise<Answer> {
    const send = (body: JsonObject) => this.#patch(object, body, 'application/apply-patch+yaml', { force: 'true' });
    const applied = await send(object);
    const first = applied.status === 403 && mayOnlyBePosted(object) ? await this.#postStrictly(object) : applied;
    // A server-side apply refuses a null that a CRD does not allow, where other writes drop it. Only the server knows
    // which nulls those are, so the apply is sent again without the refused ones.
    const nulls = refusedNulls(first, object);
    const answer = nulls.length > 0 ? await send(without(object, nulls) as JsonObject) : first;
    for (const warning of quiet ? [] : answer.warnings)
      this.cluster.warn(`${idOf(object)}: ${fitToShow(warning, answer.secrets)}`);
    return answer;
  }

  merge(object: KubeObject, patch: JsonObject): Promise<Answer> {
    return this.#patch(object, patch, 'application/merge-patch+json');
  }

  post(object: KubeObject, query = {}): Promise<Answer> {
    const path = pathOf(this.served, object.metadata.namespace);
    return this.cluster.client.send({
      method: 'POST',
      path,
      body: object,
      query: { fieldManager, ...query },
      dryRun: this.#dryRun,
      sensitive: this.cluster.sensitivePaths(identityOf(object)),
    });
  }

  /** Like a create-only apply, this refuses an unknown field, and answers 409 if the object exists. */
  #postStrictly(object: KubeObject): Promise<Answer> {
    const { resourceVersion: _precondition, ...metadata } = object.metadata;
    return this.post({ ...object, metadata }, { fieldValidation: 'Strict' });
  }

  #patch(object: KubeObject, body: JsonObject, contentType: string, query = {}): Promise<Answer> {
    const path = pathOf(this.served, object.metadata.namespace, object.metadata.name);
    const sensitive = this.cluster.sensitivePaths(identityOf(object));
    const request = { path, body, contentType, query: { fieldManager, ...query }, dryRun: this.#dryRun, sensitive };
    return this.cluster.client.send({ method: 'PATCH', accept: this.#accept, ...request });
  }
}

/**
 * The nulls that the server refused. List indexes are ignored, because the server's are those of the merged list and
 * not of the declared one.
 */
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
