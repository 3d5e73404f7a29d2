import { type App, CfnOutput, Stack } from 'aws-cdk-lib';
import { Table } from 'aws-cdk-lib/aws-dynamodb';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Davit, type DavitProps } from './davit.ts';

export interface StackProps extends DavitProps {
  /** For a restore: the name of the table to use, and the ARN of its key if that is not this stack's own. */
  readonly tableName?: string;
  readonly keyArn?: string;
}

export function davitStack(app: App, { tableName, keyArn, ...props }: StackProps): Stack {
  const suffix = props.deploymentName ? `-${props.deploymentName}` : '';
  const stack = new Stack(app, 'Davit', {
    stackName: `Davit${suffix}`,
    description: 'Davit, a serverless provisioner',
  });
  const davit = new Davit(stack, 'Service', {
    ...props,
    ...(tableName && { table: Table.fromTableName(stack, 'Table', tableName) }),
    ...(keyArn && { key: Key.fromKeyArn(stack, 'Key', keyArn) }),
  });
  new CfnOutput(stack, 'Url', { value: davit.api.apiEndpoint });
  new CfnOutput(stack, 'EventBus', { value: davit.bus.eventBusName });
  new CfnOutput(stack, 'DeadLetterQueue', { value: davit.deadLetters.queueUrl });
  new CfnOutput(stack, 'ServiceToken', { value: davit.serviceToken, exportName: `DavitServiceToken${suffix}` });
  new CfnOutput(stack, 'StepRoles', { value: davit.stepRoles.map(({ roleArn }) => roleArn).join(',') });
  return stack;
}
