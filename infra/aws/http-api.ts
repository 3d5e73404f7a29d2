import { RemovalPolicy } from 'aws-cdk-lib';
import { type CfnStage, HttpApi, type HttpMethod, type ThrottleSettings } from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpIamAuthorizer } from 'aws-cdk-lib/aws-apigatewayv2-authorizers';
import { HttpLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, type RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { routes } from '../../shared/model/names.ts';

/** Logs the route, not the path: the caller chooses the path, and API Gateway does not escape what it logs. */
const accessLogFormat = JSON.stringify({
  requestId: '$context.requestId',
  time: '$context.requestTime',
  caller: '$context.identity.userArn',
  address: '$context.identity.sourceIp',
  route: '$context.routeKey',
  status: '$context.status',
  milliseconds: '$context.responseLatency',
  integrationStatus: '$context.integrationStatus',
});

export function addHttpApi(
  scope: Construct,
  handler: IFunction,
  retention: RetentionDays,
  { rateLimit = 50, burstLimit = 100 }: ThrottleSettings = {},
): HttpApi {
  const api = new HttpApi(scope, 'Api', { defaultAuthorizer: new HttpIamAuthorizer() });
  const integration = new HttpLambdaIntegration('Handler', handler);
  for (const route of routes) {
    const [method, path] = route.split(' ') as [HttpMethod, string];
    api.addRoutes({ path, methods: [method], integration });
  }

  // HttpApi takes no settings for the stage that it makes.
  const stage = api.defaultStage?.node.defaultChild as CfnStage;
  const logs = new LogGroup(scope, 'AccessLogs', { retention, removalPolicy: RemovalPolicy.DESTROY });
  stage.accessLogSettings = { destinationArn: logs.logGroupArn, format: accessLogFormat };
  stage.defaultRouteSettings = { throttlingRateLimit: rateLimit, throttlingBurstLimit: burstLimit };
  return api;
}
