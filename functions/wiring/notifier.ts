import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import type { Notifier } from '../../shared/engine/services.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { stringifyJson } from '../../shared/model/json.ts';
import { detailTypes, eventSource } from '../../shared/model/operation.ts';
import { replyToStack } from '../custom-resource/answer.ts';
import { clientSettings } from './aws-clients.ts';
import { setting } from './environment.ts';
import { measure } from './metrics.ts';
import { services } from './services.ts';

const client = new EventBridgeClient(clientSettings);
const EventBusName = setting('DAVIT_BUS');

export const notifier: Notifier = {
  reply: replyToStack(services),

  async publish(notices) {
    if (notices.length === 0) return;
    const Entries = notices.map(({ kind, detail }) => ({
      EventBusName,
      Source: eventSource,
      DetailType: detailTypes[kind],
      Detail: stringifyJson(detail),
    }));
    // The call succeeds even when its entries do not.
    const answer = await client.send(new PutEventsCommand({ Entries }));
    const code = answer.Entries?.find((entry) => entry.ErrorCode)?.ErrorCode;
    if (code) throw new DavitError('ServiceInternalError', `EventBridge did not take an event: ${code}.`);
    for (const notice of notices) measure(notice);
  },
};
