import type { EventBridgeEvent } from 'aws-lambda';
import { checkDrift, correctDrift } from '../shared/engine/sweep/drift.ts';
import { rescue } from '../shared/engine/sweep/rescue.ts';
import { removeStalePointers, sweep } from '../shared/engine/sweep/sweep.ts';
import { parseObject } from '../shared/model/json.ts';
import { detailTypes } from '../shared/model/operation.ts';
import { catalog, settings } from './wiring/catalog.ts';
import { flows } from './wiring/flows.ts';
import { lambda } from './wiring/lambda.ts';
import { notifier } from './wiring/notifier.ts';
import { services } from './wiring/services.ts';

const all = { ...services, ...catalog, flows, notifier };

/** Runs each minute, when an execution ends badly, and when drift is to be corrected. */
export const handler = lambda(async (event: Partial<EventBridgeEvent<string, { id?: string; input?: string }>>) => {
  if (event['detail-type'] === detailTypes.drift) return correctDrift(all, String(event.detail?.id));
  if (event.source === 'aws.states') return rescue(all, String(parseObject(event.detail?.input ?? '')?.operation));
  await sweep(all)
    .finally(() => checkDrift(all, settings.driftCheckMinutes))
    .finally(() => removeStalePointers(all));
});
