import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import { each, type Fields, list, secret, text } from '../drivers/field.ts';
import { textOf } from '../drivers/values.ts';

/** The fields that all drivers share, except for the maps, the taints and `useInternalIpAddress`. */
export const commonFields: Fields = {
  ...each(text, 'name description cloudCredentialId engineInstallURL engineStorageDriver'),
  ...each(secret, 'authCertificateAuthority authKey'),
  ...each(list, 'engineInsecureRegistry engineRegistryMirror'),
};

export const mapNames = ['engineEnv', 'engineLabel', 'engineOpt', 'labels', 'annotations'];

export const markKey = 'davit/mark';

/**
 * Annotations that a declaration cannot set. If a create sent `ownerBindingsCreated`, Rancher would not give the
 * creator access.
 */
export const isReserved = (map: string, key: string): boolean =>
  map === 'annotations' && (key === markKey || key === 'ownerBindingsCreated');

/** Whether a label or annotation is Rancher's own. Such a key is left alone unless it is declared. */
export const isRanchers = (map: string, key: string): boolean =>
  (map === 'labels' || map === 'annotations') && /(?:cattle|rancher)\.io\//.test(key);

export function taintsOf(value: Json | undefined): JsonObject[] {
  return (Array.isArray(value) ? value.filter(isObject) : []).map((taint) => {
    const time = Date.parse(textOf(taint.timeAdded));
    return {
      key: textOf(taint.key),
      value: textOf(taint.value),
      effect: textOf(taint.effect) || 'NoSchedule',
      // Rancher keeps whole seconds, in UTC.
      ...(!Number.isNaN(time) && { timeAdded: new Date(time).toISOString().replace(/\.\d+/, '') }),
    };
  });
}
