import { distance } from 'fastest-levenshtein';
import { problemsError } from '../../model/errors.ts';
import type { IgnoreRule } from '../../model/options.ts';
import { redacted } from '../../model/redaction.ts';
import type { Desired } from '../../model/remote-object.ts';
import { distinctive, sensitiveValues } from '../../model/sensitive-fields/masking.ts';
import type { WaitRule } from '../../model/wait-for.ts';
import type { Cluster } from './api/cluster.ts';
import { type Definition, definitionKind } from './api/definitions.ts';
import { stableGroups } from './api/discovery.ts';
import { valueAt } from './fields/paths.ts';
import { scaleTargetOf } from './fields/replicas.ts';
import { isBuiltInGroup, isMadeByKubernetes, stageOf } from './kinds.ts';
import { isMachineConfig, leftToRancher } from './machine-configs/kind.ts';
import { warnOfUnused } from './machine-configs/warnings.ts';
import type { KubeObject } from './manifest/objects.ts';
import { withoutRepeatedItems } from './manifest/repeated-items.ts';
import { formatId, groupOf, identityOf, idOf, kindKey, kindOf } from './object-id.ts';
import { isReadyOnceWritten } from './readiness/readiness.ts';
import { waitRulesFor } from './readiness/wait-for.ts';
import { assignWaves } from './waves.ts';

/** One object as the engine stores it between planning and writing. */
export interface Declared {
  /** The object with its final namespace, and without Davit's mark. */
  object: KubeObject;
  /** JSON pointers to the fields that are set at creation, then left to others. */
  ignored: string[];
  /** The ID of the CRD that defines its kind, if the same resource declares that. */
  definedBy?: string;
  /** The ID of the autoscaler that targets the object, if the same resource declares that. */
  scaledBy?: string;
}

export interface Placement {
  /** The default namespace, for namespaced objects that name none. */
  namespace?: string;
  ignore: IgnoreRule[];
  waitFor?: WaitRule[];
}

/** Gives each object its scope, its ID, its wave and its stage. All problems are thrown together. */
export async function expandObjects(
  cluster: Cluster,
  objects: KubeObject[],
  { namespace: fallback, ...rules }: Placement,
): Promise<Desired<Declared>[]> {
  const definitions = new Map(
    objects.flatMap((object): [string, KubeObject][] => {
      const { group = '', names } = (kindOf(object) === definitionKind && (object as Definition).spec) || {};
      return names?.kind ? [[kindKey({ group, kind: names.kind }), object]] : [];
    }),
  );
  const typeOf = ({ apiVersion, kind }: KubeObject) => `${apiVersion} ${kind}`;
  const samples = [...new Map(objects.map((object) => [typeOf(object), object]))];
  const scopes = new Map(
    await Promise.all(
      samples.map(
        async ([type, object]) => [type, await scopeOf(cluster, object, definitions.get(kindOf(object)))] as const,
      ),
    ),
  );

  const problems = new Set<string>();
  const desired = new Map<string, Desired<Declared>>();
  for (const given of objects) {
    const scope = scopes.get(typeOf(given));
    const { namespace: named, ...metadata } = given.metadata;
    const namespace = scope === 'cluster' ? undefined : (named ?? fallback);
    const placed = { ...given, metadata: { ...metadata, ...(namespace && { namespace }) } };
    const id = idOf(placed);
    const { object, warnings, problems: repeats } = withoutRepeatedItems(placed);
    for (const warning of warnings) cluster.warn(`${id}: ${redacted(warning, quotableValues(cluster, [placed]))}`);
    for (const problem of repeats) problems.add(`${id}: ${problem}`);

    if (typeof scope === 'object') problems.add(scope.problem);
    if (scope === 'cluster' && named) cluster.warn(`${id} is cluster-scoped, so its namespace is dropped.`);
    if (scope === 'namespaced' && !namespace) {
      problems.add(
        `${given.kind} ${metadata.name} needs a namespace. Set metadata.namespace, or a default: namespace (-n).`,
      );
    }
    if (desired.has(id)) problems.add(`${id} is declared twice. Remove one.`);
    desired.set(id, desiredOf(object, rules, definitions.get(kindOf(object))));
  }
  for (const problem of assignWaves(desired)) problems.add(problem);
  if (problems.size > 0) {
    const values = quotableValues(cluster, objects);
    throw problemsError([...problems].map((problem) => redacted(problem, values)));
  }
  for (const { id, body } of desired.values()) {
    const target = desired.get(scaleTargetOf(body.object) ?? '');
    if (target) target.body.scaledBy = id;
  }
  await warnOfUnused(
    cluster,
    [...desired.values()].map(({ body }) => body.object),
  );
  return [...desired.values()];
}

/** The sensitive values that a message about a list's key or an annotation may quote. No message quotes a Secret. */
function quotableValues(cluster: Cluster, objects: KubeObject[]): string[] {
  const others = objects.filter(({ kind }) => kind !== 'Secret');
  const values = others.flatMap((object) => sensitiveValues(object, cluster.sensitivePaths(identityOf(object))));
  return distinctive(values);
}

/**
 * `unknown` is for a kind whose CRD may be installed later. The object's namespace is then accepted as declared until
 * the create.
 */
type Scope = 'namespaced' | 'cluster' | 'unknown' | { problem: string };

async function scopeOf(
  { discovery }: Cluster,
  { apiVersion, kind }: KubeObject,
  definition?: KubeObject,
): Promise<Scope> {
  const group = groupOf(apiVersion);
  if (definition) {
    const { scope, versions } = (definition as Definition).spec ?? {};
    const serves = (version: { name?: string; served?: boolean }) =>
      `${group}/${version?.name}` === apiVersion && version.served;
    if (!Array.isArray(versions) || versions.some(serves)) return scope === 'Cluster' ? 'cluster' : 'namespaced';
    return {
      problem: `The manifest's CRD ${definition.metadata.name} does not serve ${apiVersion}. Use a version that it does.`,
    };
  }
  // Reading the object needs the group's versions next, and asking now saves a round trip. A failure shows then.
  const versions = stableGroups.has(group) ? undefined : discovery.versionsOf(group).catch(() => {});
  const [exact] = await Promise.all([discovery.exact(apiVersion, kind), versions]);
  const served = exact ?? (await discovery.any(group, kind));
  if (served && (exact || !isBuiltInGroup(group))) return served.namespaced ? 'namespaced' : 'cluster';
  if (!isBuiltInGroup(group)) return 'unknown';

  const kinds = (await discovery.kindsIn(apiVersion)).map((other) => other.kind);
  const distanceTo = (other: string) => distance(kind.toLowerCase(), other.toLowerCase());
  const [nearest] = kinds.filter((other) => distanceTo(other) <= 3).sort((a, b) => distanceTo(a) - distanceTo(b));
  const guess = nearest ? `Did you mean ${nearest}?` : 'Check its apiVersion and kind.';
  return {
    problem: `The cluster has no kind ${kind} in ${apiVersion}. ${served ? `Use ${served.apiVersion}.` : guess}`,
  };
}

function desiredOf(given: KubeObject, { ignore, waitFor = [] }: Placement, definition?: KubeObject): Desired<Declared> {
  const identity = identityOf(given);
  const key = kindKey(identity);
  const ignored = ignore
    .filter((rule) =>
      (['kind', 'name', 'namespace'] as const).every((part) => (rule[part] ?? identity[part]) === identity[part]),
    )
    .map(({ path }) => path)
    .concat(isMachineConfig(identity) ? leftToRancher : []);

  // An aggregated ClusterRole is sent without rules: a controller owns them, and sending any would wipe them for a
  // moment.
  const aggregated = key === 'rbac.authorization.k8s.io/ClusterRole' && given.aggregationRule;
  const { rules: _rules, ...ruleless } = given;
  const definedBy = definition && formatId({ ...identityOf(definition), namespace: '' });
  const waitRules = waitRulesFor(identity, waitFor);
  return {
    id: formatId(identity),
    stage: stageOf(identity),
    body: { object: aggregated ? ruleless : given, ignored, definedBy },
    readyOnceWritten: isReadyOnceWritten(key) && waitRules.length === 0,
    waitFor: waitRules.length > 0 ? waitRules : undefined,
    builtIn: isMadeByKubernetes(identity),
    definesKinds: key === definitionKind || key === 'apiregistration.k8s.io/APIService' || undefined,
    selfDeleting: key === 'batch/Job' && typeof valueAt(given, ['spec', 'ttlSecondsAfterFinished']) === 'number',
  };
}
