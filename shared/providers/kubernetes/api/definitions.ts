import { DavitError, hasCode } from '../../../model/errors.ts';
import type { KubeObject } from '../manifest/objects.ts';
import type { Served } from './discovery.ts';

export const definitionKind = 'apiextensions.k8s.io/CustomResourceDefinition';

const definitions: Served = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  namespaced: false,
  listable: true,
};

/** The parts of a CRD that say which kind it defines. A declared one may lack any of them. */
export interface Definition {
  spec?: {
    group?: string;
    scope?: string;
    names?: { kind?: string; plural?: string };
    versions?: { name?: string; served?: boolean }[];
  };
  status?: { acceptedNames?: { kind?: string }; conditions?: { type: string; status: string }[] };
}

/** Where a live CRD's instances are. Undefined if it was never established, and so has none. */
export function servedBy(definition: KubeObject): Served | undefined {
  const { spec, status } = definition as Definition;
  if (!status?.conditions?.some((condition) => condition.type === 'Established' && condition.status === 'True')) return;
  const version = spec?.versions?.find(({ served }) => served)?.name;
  if (!version) {
    const cause = `The CRD ${definition.metadata.name} serves no version, so its objects cannot be seen.`;
    throw new DavitError('InvalidRequest', `${cause} Serve one again.`);
  }
  return {
    apiVersion: `${spec?.group}/${version}`,
    kind: spec?.names?.kind ?? '',
    plural: spec?.names?.plural ?? '',
    namespaced: spec?.scope === 'Namespaced',
    listable: true,
  };
}

interface Lister {
  list(served: Served, options: { form?: 'metadata'; query?: Record<string, string> }): Promise<KubeObject[]>;
}

/** Discovery lags behind CRDs and leaves out those that serve no version, so alone it proves no kind gone. */
export class Definitions {
  readonly #cluster: Lister;
  readonly #underWay = new Map<string, Promise<KubeObject[]>>();

  constructor(cluster: Lister) {
    this.#cluster = cluster;
  }

  async undiscovered(group: string, kind: string): Promise<Served | undefined> {
    if (!group.includes('.')) return undefined;
    const reading = this.#underWay.get(group) ?? this.#inGroup(group).finally(() => this.#underWay.delete(group));
    this.#underWay.set(group, reading);
    const defining = (await reading).filter((found) => (found as Definition).spec?.names?.kind === kind);
    return defining.map(servedBy).find(Boolean);
  }

  async #inGroup(group: string): Promise<KubeObject[]> {
    try {
      const names = (await this.#cluster.list(definitions, { form: 'metadata' })).map(({ metadata }) => metadata.name);
      const named = (name: string) =>
        this.#cluster.list(definitions, { query: { fieldSelector: `metadata.name=${name}` } });
      return (await Promise.all(names.filter((name) => name.slice(name.indexOf('.') + 1) === group).map(named))).flat();
    } catch (error) {
      // A user who may not read CRDs has only discovery to go by.
      if (hasCode(error, 'AccessDenied')) return [];
      throw error;
    }
  }
}
