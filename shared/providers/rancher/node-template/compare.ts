import type { JsonObject } from '../../../model/json.ts';
import type { FieldChange } from '../../../model/operation.ts';
import type { Rancher } from '../api/rancher.ts';
import { compareBlock } from './compare-block.ts';
import { compareCommon, declaredRancherKeys } from './compare-common.ts';
import { type Body, type Comparison, isIgnored } from './comparison.ts';
import type { ProviderState } from './look-up.ts';

/**
 * Compares the fields that can change in place. `remembered` has digests of the values that Rancher does not return.
 */
export async function compare(
  rancher: Rancher,
  body: Body,
  live: JsonObject | undefined,
  remembered: ProviderState['sent'],
): Promise<Comparison & Pick<ProviderState, 'sent'>> {
  const common = compareCommon(body, live, remembered);
  const { request, changes, sent } = await compareBlock(rancher, body, live, remembered);
  return {
    request: { ...common.request, ...request },
    changes: [...common.changes, ...changes],
    sent: { ...sent, ...declaredRancherKeys(body) },
  };
}

/**
 * The change of `useInternalIpAddress`, if any. It forces a replacement, because Rancher ignores that field in a PUT.
 */
export function forcingChange(body: Body, live: JsonObject): FieldChange | undefined {
  const path = '/useInternalIpAddress';
  const [before, after] = [live.useInternalIpAddress !== false, body.properties.useInternalIpAddress];
  return after === undefined || after === before || isIgnored(body, path) ? undefined : { path, before, after };
}
