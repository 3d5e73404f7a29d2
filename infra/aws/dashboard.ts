import { Duration } from 'aws-cdk-lib';
import { AlarmStatusWidget, Dashboard, GraphWidget, type IAlarm, LogQueryWidget } from 'aws-cdk-lib/aws-cloudwatch';
import type { ILogGroup } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { ownMetric } from './alarms.ts';
import type { MetricName } from './davit.ts';

interface Shown {
  service: string;
  alarms: IAlarm[];
  /** Where operations are logged as they end. */
  logGroups: ILogGroup[];
  driftCheckMinutes?: number;
}

export function addDashboard(
  scope: Construct,
  { service, alarms, logGroups, driftCheckMinutes = 60 }: Shown,
): Dashboard {
  const graph = (title: string, names: MetricName[], period = Duration.minutes(5)) =>
    new GraphWidget({ title, width: 12, left: names.map((name) => ownMetric(service, name, { period })) });
  const logGroupNames = logGroups.map(({ logGroupName }) => logGroupName);
  const log = (title: string, filter: string, fields: string) =>
    new LogQueryWidget({
      title,
      width: 12,
      logGroupNames,
      queryLines: [`filter ${filter}`, 'sort @timestamp desc', `display @timestamp, ${fields}`, 'limit 50'],
    });
  // Each resource is checked once in this time, so a sum over it counts resources.
  const round = Duration.minutes(driftCheckMinutes);

  return new Dashboard(scope, 'Dashboard', {
    widgets: [
      [new AlarmStatusWidget({ title: 'Alarms', width: 24, alarms })],
      [
        graph('Operations', ['OperationsSucceeded', 'OperationsFailed', 'InternalFailures']),
        graph('Average seconds of an operation', ['OperationSeconds']),
      ],
      [
        graph('Checks that found a resource unhealthy', ['UnhealthyResources'], round),
        graph('Checks that found drift', ['DriftedResources'], round),
      ],
      [
        log(
          'Failed operations',
          'message = "Operation ended" and status != "succeeded"',
          'operation, action, code, caller',
        ),
        log('Changes of health', 'message = "Health changed"', 'resource, state'),
      ],
      [
        log('Drift', 'message = "Drift detected"', 'resource, operation'),
        log('Stacks that succeeded with warnings', 'message = "A stack succeeded with warnings"', 'stack, operation'),
      ],
    ],
  });
}
