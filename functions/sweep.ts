import type { EventBridgeEvent } from 'aws-lambda';
import { checkDrift, correctDrift } from '../shared/engine/sweep/drift.ts';
import { rescue } from '../shared/engine/sweep/rescue.ts';
import { removeStalePointers, sweep } from '../shared/engine/sweep/sweep.ts';
import { parseObject } from '../shared/model/json.ts';
import { detailTypes } from '../shared/model/operation.ts';
import { currentCatalog } from './wiring/catalog.ts';
import { flows } from './wiring/flows.ts';
import { lambda } from './wiring/lambda.ts';
import { notifier } from './wiring/notifier.ts';
import { services } from './wiring/services.ts';
import { settings } from './wiring/settings.ts';

const all = { ...services, flows, notifier };
const withCatalog = async () => ({ ...all, ...(await currentCatalog()) });

/** Runs each minute, when an execution ends badly, and when drift is to be corrected. */
export const handler = lambda(async (event: Partial<EventBridgeEvent<string, { id?: string; input?: string }>>) => {
  if (event['detail-type'] === detailTypes.drift) return correctDrift(await withCatalog(), String(event.detail?.id));
  if (event.source === 'aws.states') return rescue(all, String(parseObject(event.detail?.input ?? '')?.operation));
  // The checks are paced over most of the minute, so they run beside the rest.
  const checking = withCatalog().then((given) => checkDrift(given, settings.driftCheckMinutes));
  const outcomes = await Promise.allSettled([sweep(all).finally(() => removeStalePointers(all)), checking]);
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
});
