// Aggregated discovery: one answer in place of two for each API group.
import type { JsonObject } from '../../../model/json.ts';

/** Kubernetes 1.29 has only the beta. A server with neither answers with its plain list of groups. */
export const acceptAggregated = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList,`)
  .join('')
  .concat('application/json');

interface Resource {
  resource: string;
  responseKind?: { kind: string };
  scope: string;
  verbs?: string[];
  shortNames?: string[];
  subresources?: { subresource: string }[];
}

interface Group {
  metadata: { name: string };
  /** The preferred version comes first. */
  versions?: { version: string; freshness?: string; resources?: Resource[] }[];
}

const plainResources = ({ resource, responseKind, scope, verbs, shortNames, subresources = [] }: Resource) => [
  ...(responseKind
    ? [{ name: resource, kind: responseKind.kind, namespaced: scope === 'Namespaced', verbs, shortNames }]
    : []),
  ...subresources.map(({ subresource }) => ({ name: `${resource}/${subresource}` })),
];

/**
 * The plain discovery documents that an aggregated answer stands for, by path. A stale version, as of an aggregated API
 * that is down, is left out, so that asking for it gives the real error.
 */
export function plainDocuments(answer: JsonObject): [path: string, document: JsonObject][] {
  const groups = (answer.items ?? []) as unknown as Group[];
  const ofGroups = groups.flatMap(({ metadata: { name }, versions = [] }): [string, JsonObject][] => [
    [`/apis/${name}`, { versions: versions.map(({ version }) => ({ groupVersion: `${name}/${version}` })) }],
    ...versions
      .filter(({ freshness }) => freshness === 'Current')
      .map(({ version, resources = [] }): [string, JsonObject] => [
        `/apis/${name}/${version}`,
        { resources: resources.flatMap(plainResources) },
      ]),
  ]);
  return [['/apis', { groups: groups.map(({ metadata: { name } }) => ({ name })) }], ...ofGroups];
}
