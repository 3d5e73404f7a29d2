import { createHash } from 'node:crypto';

export const region = 'us-east-1';
export const account = '000000000000';

export const arn = (service: string, resource: string) => `arn:aws:${service}:${region}:${account}:${resource}`;

/** What `Ref` gives, and each attribute that `Fn::GetAtt` may ask for. */
export interface Names {
  Ref: string;
  Arn?: string;
}

const digest = (name: string, length: number) => createHash('sha256').update(name).digest('hex').slice(0, length);
const plain = (name: string): Names => ({ Ref: name });

/** Every resource type that runs locally. Names derive from logical IDs alone, so they survive a restart. */
export const namesByType = {
  'AWS::ApiGatewayV2::Api': (name) => ({ Ref: digest(name, 10) }),
  'AWS::ApiGatewayV2::Integration': (name) => ({ Ref: digest(name, 7) }),
  'AWS::ApiGatewayV2::Route': plain,
  'AWS::ApiGatewayV2::Stage': plain,
  'AWS::CloudWatch::Alarm': (name) => ({ Ref: name, Arn: arn('cloudwatch', `alarm:${name}`) }),
  'AWS::CloudWatch::Dashboard': plain,
  'AWS::DynamoDB::Table': (name) => ({ Ref: name, Arn: arn('dynamodb', `table/${name}`) }),
  'AWS::Events::EventBus': (name) => ({ Ref: name, Arn: arn('events', `event-bus/${name}`) }),
  'AWS::Events::Rule': (name) => ({ Ref: name, Arn: arn('events', `rule/${name}`) }),
  'AWS::IAM::Policy': plain,
  'AWS::IAM::Role': (name) => ({ Ref: name, Arn: `arn:aws:iam::${account}:role/${name}` }),
  'AWS::KMS::Key': (name) => ({ Ref: digest(name, 32), Arn: arn('kms', `key/${digest(name, 32)}`) }),
  'AWS::Lambda::Function': (name) => ({ Ref: name, Arn: arn('lambda', `function:${name}`) }),
  'AWS::Lambda::Permission': plain,
  'AWS::Logs::LogGroup': (name) => ({ Ref: name, Arn: arn('logs', `log-group:${name}:*`) }),
  'AWS::SQS::Queue': (name) => ({ Ref: `http://127.0.0.1/${account}/${name}`, Arn: arn('sqs', name) }),
  'AWS::SQS::QueuePolicy': plain,
  'AWS::StepFunctions::StateMachine': (name) => {
    const machine = arn('states', `stateMachine:${name}`);
    return { Ref: machine, Arn: machine };
  },
} satisfies Record<string, (name: string) => Names>;

export type ResourceType = keyof typeof namesByType;
