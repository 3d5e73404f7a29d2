import { hasCode } from '../../../model/errors.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { ApiDownError, type Served } from './discovery.ts';

export const definitionKind = 'apiextensions.k8s.io/CustomResourceDefinition';

const definitions: Served = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  namespaced: false,
  listable: true,
};

/**
 * The fields of a CRD that say which kind it defines. All are optional, because a declared CRD has not been validated
 * yet.
 */
export interface Definition {
  spec?: {
    group?: string;
    scope?: string;
    names?: { kind?: string; plural?: string };
    versions?: { name?: string; served?: boolean }[];
  };
  status?: { acceptedNames?: { kind?: string }; conditions?: { type: string; status: string }[] };
}

/** The API resource of a live CRD's instances. Undefined if the CRD was never established, and so has no instances. */
export function servedBy(definition: KubeObject): Served | undefined {
  const { spec, status } = definition as Definition;
  if (!status?.conditions?.some((condition) => condition.type === 'Established' && condition.status === 'True')) return;
  const version = spec?.versions?.find(({ served }) => served)?.name;
  if (!version) {
    const cause = `The CRD ${definition.metadata.name} serves no version, so its objects cannot be seen.`;
    throw new ApiDownError('InvalidRequest', `${cause} Serve one again.`);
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

/**
 * Looks for a kind among the CRDs themselves. Discovery alone cannot prove that a kind is gone, because it lags behind
 * new CRDs and omits those that serve no version.
 */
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
      // If the credential may not read CRDs, discovery is trusted alone.
      if (hasCode(error, 'AccessDenied')) return [];
      throw error;
    }
  }
}
