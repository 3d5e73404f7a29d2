import { type App, CfnOutput, Stack } from 'aws-cdk-lib';
import { Davit, type DavitProps } from './davit.ts';

export function davitStack(app: App, props: DavitProps): Stack {
  const stack = new Stack(app, 'Davit', { description: 'Davit, a serverless provisioner' });
  const davit = new Davit(stack, 'Service', props);
  new CfnOutput(stack, 'Url', { value: davit.api.apiEndpoint });
  new CfnOutput(stack, 'EventBus', { value: davit.bus.eventBusName });
  new CfnOutput(stack, 'DeadLetterQueue', { value: davit.deadLetters.queueUrl });
  new CfnOutput(stack, 'ServiceToken', { value: davit.serviceToken, exportName: 'DavitServiceToken' });
  new CfnOutput(stack, 'StepRoles', { value: davit.stepRoles.map(({ roleArn }) => roleArn).join(',') });
  return stack;
}
