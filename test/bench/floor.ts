// What no design can avoid: an empty Node.js process, and the requests that Davit's rules call for.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:http2';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadAll } from 'js-yaml';
import pMap from 'p-map';
import { timesOf } from './measuring.ts';

const isDefinition = ({ kind }) => kind === 'CustomResourceDefinition';
const comesFirst = (object) => isDefinition(object) || object.kind === 'Namespace';
const each = (items, work) => pMap(items, work, { concurrency: 64 });

/** Each object's path and body, which are found before the clock starts. */
async function requestsFor(cluster, manifest: string, namespace: string) {
  const objects = loadAll(manifest).flatMap((document) => document?.items ?? document ?? []);
  const definitions = objects.filter(isDefinition).map(({ spec }) => spec);
  const made = objects.filter(({ kind }) => kind === 'Namespace').map(({ metadata }) => metadata.name);
  async function requestFor(object) {
    const place = object.metadata.namespace ?? namespace;
    const defined = definitions.find(({ names }) => names.kind === object.kind);
    const collection = defined
      ? `/apis/${object.apiVersion}${defined.scope === 'Namespaced' ? `/namespaces/${place}` : ''}/${defined.names.plural}`
      : await cluster.collectionOf(object, place);
    // The server cannot dry-run an object whose CRD or Namespace does not exist yet.
    const canDryRun = !defined && !made.some((name) => collection.includes(`/namespaces/${name}/`));
    const path = `${collection}/${object.metadata.name}`;
    return {
      name: object.metadata.name,
      path,
      collection,
      canDryRun,
      first: comesFirst(object),
      body: JSON.stringify(object),
    };
  }
  return pMap(objects, requestFor, { concurrency: 4 });
}

/**
 * The seconds of a first apply, an unchanged one and a delete. An apply is each object's dry run and write, an unchanged
 * one reads each kind once, and a delete is a dry run, the delete and the wait. Nothing is parsed, recorded or checked.
 * The delete leaves the objects that `kept` names.
 */
export async function floorTimes(
  cluster,
  manifest: string,
  { namespace = 'default', render = async () => {}, kept = [] } = {},
) {
  const { server, 'certificate-authority-data': ca } = cluster.config.clusters[0].cluster;
  const { token } = cluster.config.users.find(({ name }) => name === 'admin').user;
  const requests = await requestsFor(cluster, manifest, namespace);
  const [first, rest] = [requests.filter((one) => one.first), requests.filter((one) => !one.first)];

  const asCommand = (work) => async () => {
    execFileSync(process.execPath, ['-e', '']);
    const session = connect(server, { ca: Buffer.from(ca, 'base64') });
    /** False if the object, or its kind, is not there. */
    async function send(method: string, path: string, body?: string, form = 'PartialObjectMetadata') {
      const headers = {
        ':method': method,
        ':path': path,
        authorization: `Bearer ${token}`,
        accept: `application/json;as=${form};g=meta.k8s.io;v=v1`,
        'content-type': 'application/apply-patch+yaml',
      };
      const stream = session.request(headers).end(body);
      const [[{ ':status': status }], answer] = await Promise.all([once(stream, 'response'), text(stream)]);
      assert(status < 300 || status === 404, `${method} ${path}: ${answer}`);
      return status !== 404;
    }
    await work(send).finally(() => session.destroy());
  };
  async function until(isDone: () => Promise<boolean>) {
    while (!(await isDone())) await sleep(50);
  }

  async function apply(send) {
    await render();
    const dryRuns = requests.filter(({ canDryRun }) => canDryRun);
    await each(dryRuns, ({ path, body }) => send('PATCH', `${path}?fieldManager=floor&dryRun=All`, body));
    for (const wave of [first, rest]) {
      await each(wave, ({ path, body }) => until(() => send('PATCH', `${path}?fieldManager=floor`, body)));
    }
  }
  const collections = new Set(requests.map(({ collection }) => collection));
  const read = (send) => each(collections, (path) => send('GET', path, undefined, 'PartialObjectMetadataList'));
  const deleted = (wave) => wave.filter(({ name }) => !kept.includes(name));
  async function remove(send) {
    await each(deleted(requests), ({ path }) => send('DELETE', `${path}?dryRun=All`));
    for (const wave of [rest, first]) await each(deleted(wave), ({ path }) => send('DELETE', path));
    await each(deleted(first), ({ path }) => until(async () => !(await send('GET', `${path}?resourceVersion=0`))));
  }
  return timesOf(asCommand(apply), asCommand(read), asCommand(remove));
}
