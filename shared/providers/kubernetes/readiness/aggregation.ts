import { count } from '../../../model/errors.ts';
import { stringifyJson } from '../../../model/json.ts';
import type { Readiness } from '../../../model/remote-object.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { selectorText } from './label-selector.ts';
import { someOfKind } from './look-up.ts';
import { objectsAt } from './rules/status.ts';
import { ready, waiting } from './rules/verdicts.ts';

/** A role has no status, so only the roles that it selects show whether the controller has filled in its rules. */
export async function aggregationOf(cluster: Cluster, role: LiveObject): Promise<Readiness> {
  const selected = await Promise.all(
    objectsAt(role, 'aggregationRule', 'clusterRoleSelectors').map((selector) =>
      someOfKind(cluster, [role.apiVersion, role.kind], { query: { labelSelector: selectorText(selector) } }),
    ),
  );
  const rulesOf = (one: LiveObject) => objectsAt(one, 'rules').map((rule) => stringifyJson(rule));
  const wanted = new Set(selected.flat().flatMap(rulesOf));
  const gathered = new Set(rulesOf(role).filter((rule) => wanted.has(rule)));
  return gathered.size === wanted.size ? ready : waiting(`${gathered.size} of ${count(wanted.size, 'rule')} gathered`);
}
