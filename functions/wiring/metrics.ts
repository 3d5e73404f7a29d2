import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import type { Notice } from '../../shared/model/operation.ts';
import { logger } from './logging.ts';

const metrics = new Metrics({ namespace: 'Davit' });
const names = { succeeded: 'OperationsSucceeded', failed: 'OperationsFailed', drift: 'DriftedResources' };

/** Counts and logs what an event tells. CloudWatch reads the metrics from the log. */
export function measure({ kind, detail }: Notice): void {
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
