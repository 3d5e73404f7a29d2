import pMap from 'p-map';
import { DavitError, hasCode, someOf } from '../../../model/errors.ts';
import type { Cluster } from '../api/cluster.ts';
import { ApiDownError, type Served } from '../api/discovery.ts';
import { fitsGroup, type KubectlName, parseKubectlName } from '../kubectl-name.ts';
import { formatId, groupOf, idOf, parseId } from '../object-id.ts';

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
