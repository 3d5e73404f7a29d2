import { Duration } from 'aws-cdk-lib';
import type { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import {
  Alarm,
  type IMetric,
  MathExpression,
  Metric,
  type MetricOptions,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import type { MetricName } from './davit.ts';
import type { FunctionName } from './grants.ts';

/** One of the metrics that the functions write to their logs. */
export function ownMetric(service: string, metricName: MetricName, options?: MetricOptions): Metric {
  const statistic = metricName === 'OperationSeconds' ? 'Average' : 'Sum';
  return new Metric({ namespace: 'Davit', metricName, dimensionsMap: { service }, statistic, ...options });
}

interface Watched {
  functions: Record<FunctionName, IFunction>;
  machines: IStateMachine[];
  api: HttpApi;
  deadLetters: IQueue;
  /** The `service` dimension of Davit's own metrics. */
  service: string;
}

const period = Duration.minutes(5);

/** An alarm takes at most ten metrics. */
const sum = (metrics: IMetric[]) =>
  new MathExpression({
    expression: 'SUM(METRICS())',
    usingMetrics: Object.fromEntries(metrics.map((metric, index) => [`m${index}`, metric])),
    period,
  });

/**
 * Alarms on failures of Davit itself. Failed executions raise none, because a user's failed operation fails its
 * execution too.
 */
export function addAlarms(scope: Construct, watched: Watched, topic: ITopic | undefined): Alarm[] {
  const { functions, machines, api, deadLetters, service } = watched;
  const { group: groupFunction, ...others } = functions;
  const table: Record<string, [IMetric, string]> = {
    DeadLetters: [
      deadLetters.metricApproximateNumberOfMessagesVisible({ period }),
      'An event or a request could not be handled. Read it in the dead-letter queue.',
    ],
    SweepErrors: [functions.sweep.metricErrors({ period }), 'The sweep failed, so locks may stay held.'],
    FinishErrors: [functions.finish.metricErrors({ period }), 'Finish failed, so a result may be late.'],
    EventsErrors: [functions.events.metricErrors({ period }), 'The function that takes commands failed.'],
    CloudFormationErrors: [
      functions.cloudformation.metricErrors({ period }),
      'The function that takes custom resources failed, so a stack may be waiting.',
    ],
    Throttles: [
      sum(Object.values(others).map((each) => each.metricThrottles({ period }))),
      "Lambda throttled a function. Raise the account's concurrency quota.",
    ],
    // The alarm on throttles is full.
    GroupErrors: [
      sum([groupFunction.metricErrors({ period }), groupFunction.metricThrottles({ period })]),
      'The function that rolls out groups crashed, or Lambda throttled it.',
    ],
    StoppedExecutions: [
      sum(machines.flatMap((each) => [each.metricAborted({ period }), each.metricTimedOut({ period })])),
      'An execution was aborted or timed out before Finish. The sweep settles its operation.',
    ],
    ApiErrors: [api.metricServerError({ period }), 'The HTTP API answered with a 5xx status.'],
    StackWarnings: [
      ownMetric(service, 'StackWarnings', { period }),
      "A stack's resource succeeded with warnings, such as an object that was left running. See the dashboard.",
    ],
    InternalFailures: [
      ownMetric(service, 'InternalFailures', { period }),
      "An operation ended with InternalFailure. See the steps' logs.",
    ],
  };

  const group = new Construct(scope, 'Alarms');
  return Object.entries(table).map(([id, [metric, description]]) => addAlarm(group, id, metric, description, topic));
}

/** The render function has its own alarm, because the one on throttles is full. A chart that fails is no error here. */
export function addRenderAlarm(scope: Construct, render: IFunction, topic: ITopic | undefined): Alarm {
  const metric = sum([render.metricErrors({ period }), render.metricThrottles({ period })]);
  const description = 'The function that renders charts crashed, or Lambda throttled it.';
  return addAlarm(scope.node.findChild('Alarms'), 'RenderErrors', metric, description, topic);
}

function addAlarm(group: Construct, id: string, metric: IMetric, alarmDescription: string, topic?: ITopic): Alarm {
  const alarm = new Alarm(group, id, {
    metric,
    alarmDescription,
    threshold: 1,
    evaluationPeriods: 1,
    treatMissingData: TreatMissingData.NOT_BREACHING,
  });
  if (topic) alarm.addAlarmAction(new SnsAction(topic));
  return alarm;
}
