import { isDeepStrictEqual } from 'node:util';
import { type JsonObject, pointerOf } from '../../../model/json.ts';
import { mapOf, wireValue } from '../drivers/values.ts';
import { commonFields, isRanchers, isReserved, mapNames, taintsOf } from './common-fields.ts';
import { type Body, type Comparison, changeOf, isIgnored } from './comparison.ts';
import type { ProviderState } from './look-up.ts';

/** Compares all that is outside the driver's block and can change in place. */
export function compareCommon(body: Body, live: JsonObject | undefined, remembered: ProviderState['sent']): Comparison {
  const isLeft = (path: string) => live !== undefined && isIgnored(body, path);
  const fields = Object.entries(commonFields).map(([key, field]): Comparison => {
    const before = wireValue(field, live?.[key]);
    const after = isLeft(`/${key}`) ? before : wireValue(field, body.properties[key]);
    return { request: { [key]: after }, changes: changeOf(`/${key}`, field, before, after) };
  });
  const maps = mapNames.map((name) =>
    compareMap(name, mapOf(body.properties[name]), mapOf(live?.[name]), isLeft, remembered),
  );
  const parts = [...fields, ...maps, ...(isLeft('/nodeTaints') ? [] : [compareTaints(body, live)])];
  return {
    request: Object.fromEntries(parts.flatMap(({ request }) => Object.entries(request))),
    changes: parts.flatMap(({ changes }) => changes),
  };
}

/**
 * The declared keys that look like Rancher's own. They are stored in the provider state, so that Davit knows later that
 * it may remove them.
 */
export function declaredRancherKeys({ properties }: Body): ProviderState['sent'] {
  const paths = mapNames.flatMap((name) =>
    Object.keys(mapOf(properties[name]))
      // Rancher never removes keys with `cattle.io/`, so those are not stored.
      .filter((key) => isRanchers(name, key) && !key.includes('cattle.io/'))
      .map((key) => pointerOf([name, key])),
  );
  return Object.fromEntries(paths.map((path) => [path, 'declared']));
}

/** Compares one map. A PUT replaces the whole map, so keys that Davit does not manage are sent back unchanged. */
function compareMap(
  name: string,
  declaredMap: Record<string, string>,
  liveMap: Record<string, string>,
  isLeft: (path: string) => boolean,
  remembered: ProviderState['sent'],
): Comparison {
  const [declared, live] = [new Map(Object.entries(declaredMap)), new Map(Object.entries(liveMap))];
  const entries = [...new Set([...declared.keys(), ...live.keys()])].map((key) => {
    const path = pointerOf([name, key]);
    const kept =
      isReserved(name, key) || isLeft(path) || (isRanchers(name, key) && !declared.has(key) && !remembered[path]);
    return { key, path, before: live.get(key), after: (kept ? live : declared).get(key) };
  });
  const wanted = entries.flatMap(({ key, after }) => (after === undefined ? [] : [[key, after]]));
  return {
    request: { [name]: Object.fromEntries(wanted) },
    changes: entries.flatMap(({ path, before, after }) => (before === after ? [] : { path, before, after })),
  };
}

function compareTaints({ properties }: Body, live: JsonObject | undefined): Comparison {
  const before = taintsOf(live?.nodeTaints);
  const after = taintsOf(properties.nodeTaints).map((taint) => ({
    // An undeclared `timeAdded` keeps its live value.
    ...before.find(({ key, effect }) => key === taint.key && effect === taint.effect),
    ...taint,
  }));
  return {
    request: { nodeTaints: after },
    changes: isDeepStrictEqual(before, after) ? [] : [{ path: '/nodeTaints', before, after }],
  };
}
