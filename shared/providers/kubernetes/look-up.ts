// Finds the objects that an import names otherwise than by provider ID.
import pMap from 'p-map';
import { DavitError, hasCode, problemsError, someOf } from '../../model/errors.ts';
import type { Cluster } from './api/cluster.ts';
import { ApiDownError, type Served } from './api/discovery.ts';
import { fitsGroup, type KubectlName, parseKubectlName } from './kubectl-name.ts';
import { formatId, groupOf, type Identity, idOf, kindKey, parseId } from './object-id.ts';

/** Tells which of the declared objects exist. A cluster-scoped object's namespace is dropped, as in an apply. */
export async function findDeclared(cluster: Cluster, declared: Identity[]): Promise<{ id: string; exists: boolean }[]> {
  const kinds = new Map(declared.map((identity) => [kindKey(identity), identity]));
  const served = new Map(
    await pMap(kinds, async ([key, { group, kind }]) => [key, await cluster.discovery.any(group, kind)] as const),
  );
  const problems = declared
    .filter((identity) => served.get(kindKey(identity))?.namespaced && !identity.namespace)
    .map(({ kind, name }) => `${kind} ${name} needs a namespace. Set metadata.namespace, or a default with -n.`);
  if (problems.length > 0) throw problemsError(problems);

  async function find(given: Identity) {
    const api = served.get(kindKey(given));
    const identity = api?.namespaced === false ? { ...given, namespace: '' } : given;
    const live = await cluster.get(identity, 'metadata', api);
    return { id: formatId(identity), exists: live !== undefined && !live.metadata.deletionTimestamp };
  }
  return pMap(declared, find, { concurrency: 16 });
}

/** The provider ID of the only object that `deployment/web` fits. Without a namespace, all are searched. */
export async function findByName(cluster: Cluster, text: string, namespace?: string): Promise<string> {
  const wanted = parseKubectlName(text);
  if (!wanted) return formatId(parseId(text));
  const quoted = JSON.stringify(text.slice(0, 300));
  const kinds = await kindsCalled(cluster, wanted);
  if (kinds.length === 0) {
    const cause = `${quoted}: the cluster has no such kind.`;
    throw new DavitError('InvalidRequest', `${cause} See kubectl api-resources, or write group/Kind/namespace/name.`);
  }

  const ids = (await pMap(kinds, (served) => idsCalled(cluster, served, wanted.name, namespace))).flat();
  if (ids.length > 1) {
    const cause = `${quoted} fits ${ids.length} objects: ${someOf(ids, 20)}.`;
    throw new DavitError(
      'InvalidRequest',
      `${cause} Give one of these IDs${namespace ? '' : ', or a namespace (-n)'}.`,
    );
  }
  if (ids[0]) return ids[0];
  const place = kinds.some(({ namespaced }) => namespaced) ? ` in ${namespace ?? 'any namespace'}` : '';
  throw new DavitError('NotFound', `${quoted} does not exist${place}, so it cannot be imported. Check the name.`);
}

/** The kinds that go by this name, each in its preferred version. As in kubectl, an API that is down is passed over. */
async function kindsCalled({ discovery }: Cluster, wanted: KubectlName): Promise<Served[]> {
  const outages: ApiDownError[] = [];
  function passOver(error: unknown): never[] {
    if (!(error instanceof ApiDownError)) throw error;
    outages.push(error);
    return [];
  }
  async function kindsOf(group: string): Promise<Served[]> {
    const versions = await discovery.versionsOf(group).catch(passOver);
    const served = (await pMap(versions, (version) => discovery.kindsIn(version).catch(passOver))).flat();
    return served
      .filter(({ kind, plural, shortNames = [] }) =>
        [kind.toLowerCase(), plural, ...shortNames].includes(wanted.resource),
      )
      .filter(({ kind, listable }, at, all) => listable && all.findIndex((other) => other.kind === kind) === at);
  }
  const groups = (await discovery.groups()).filter((group) => fitsGroup(wanted, group));
  const kinds = (await pMap(groups, kindsOf, { concurrency: 16 })).flat();
  if (kinds.length === 0 && outages[0]) throw outages[0];
  return kinds;
}

async function idsCalled(cluster: Cluster, served: Served, name: string, namespace?: string): Promise<string[]> {
  const { apiVersion, kind, namespaced } = served;
  // Parsing refuses a name such as "..", which would lead a request to another path.
  const identity = parseId(
    formatId({ group: groupOf(apiVersion), kind, namespace: (namespaced && namespace) || '', name }),
  );
  if (!namespaced || namespace) return (await cluster.get(identity, 'metadata', served)) ? [formatId(identity)] : [];

  const fieldSelector = `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
  const objects = await cluster.list(served, { form: 'metadata', query: { fieldSelector } }).catch((error) => {
    if (!hasCode(error, 'AccessDenied')) throw error;
    throw new DavitError('AccessDenied', `${error.message} Give a namespace (-n), so that not all are searched.`);
  });
  // An aggregated API may ignore the selector.
  return objects.filter(({ metadata }) => metadata.name === name).map(idOf);
}
