import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import type { Notifier } from '../../shared/engine/services.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { stringifyJson } from '../../shared/model/json.ts';
import { detailTypes, eventSource, type Notice, type OperationNotice } from '../../shared/model/operation.ts';
import { replyToStack } from '../custom-resource/answer.ts';
import { logger } from './lambda.ts';
import { clientSettings, services, setting } from './services.ts';

const client = new EventBridgeClient(clientSettings);
const EventBusName = setting('DAVIT_BUS');

export const notifier: Notifier = {
  async reply(to, operation, failure) {
    const refusal = await replyToStack(services)(to, operation, failure);
    // The stack goes on as if all were well, so someone has to be told in another way.
    if (!failure && operation.warnings.length > 0) {
      metrics.addMetric('StackWarnings', MetricUnit.Count, 1);
      metrics.publishStoredMetrics();
      logger.warn('A stack succeeded with warnings', { operation: operation.id, stack: operation.caller });
    }
    return refusal;
  },

  async publish(notices, health) {
    if (notices.length > 0) await putEvents(notices);
    for (const notice of notices) {
      if (notice.kind !== 'health') measure(notice);
      else logger.info('Health changed', { resource: notice.detail.resource, state: notice.detail.health.state });
    }
    if (!health) return;
    // Every check gives a point, a 0 too, so that an alarm stays on until the resource is well and then clears.
    metrics.addMetric('UnhealthyResources', MetricUnit.Count, Number(health === 'degraded' || health === 'unknown'));
    metrics.publishStoredMetrics();
  },
};

async function putEvents(notices: Notice[]): Promise<void> {
  const Entries = notices.map(({ kind, detail }) => ({
    EventBusName,
    Source: eventSource,
    DetailType: detailTypes[kind],
    Detail: stringifyJson(detail),
  }));
  // PutEvents succeeds even when single entries fail, so each entry is checked.
  const answer = await client.send(new PutEventsCommand({ Entries }));
  const code = answer.Entries?.find((entry) => entry.ErrorCode)?.ErrorCode;
  if (code) throw new DavitError('ServiceInternalError', `EventBridge did not take an event: ${code}.`);
}

const metrics = new Metrics({ namespace: 'Davit' });
const names = { succeeded: 'OperationsSucceeded', failed: 'OperationsFailed', drift: 'DriftedResources' };

/** Records the metrics and the log line for an event. CloudWatch extracts the metrics from the log. */
function measure({ kind, detail }: OperationNotice): void {
  const { id, resource, action, status, caller, error, createdAt, finishedAt } = detail;
  metrics.addMetric(names[kind], MetricUnit.Count, 1);
  if (error?.code === 'InternalFailure') metrics.addMetric('InternalFailures', MetricUnit.Count, 1);
  if (kind !== 'drift' && createdAt && finishedAt) {
    metrics.addMetric('OperationSeconds', MetricUnit.Seconds, (Date.parse(finishedAt) - Date.parse(createdAt)) / 1000);
  }
  metrics.publishStoredMetrics();
  const facts = { operation: id, resource, action, status, caller, code: error?.code };
  logger.info(kind === 'drift' ? 'Drift detected' : 'Operation ended', facts);
}
