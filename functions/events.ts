import { type CommandEvent, receiveCommand } from './bus/receive.ts';
import { flows } from './wiring/flows.ts';
import { lambda } from './wiring/lambda.ts';
import { notifier } from './wiring/notifier.ts';
import { clientSettings, services, setting } from './wiring/services.ts';

export const handler = lambda((event: CommandEvent) =>
  receiveCommand({ ...services, flows, notifier, deadLetter }, event),
);

/**
 * Sends an event to the dead-letter queue in the format that Lambda and EventBridge use, so that one tool can read all
 * dead letters.
 */
async function deadLetter(event: unknown, reason: string): Promise<void> {
  const { SendMessageCommand, SQSClient } = await import('@aws-sdk/client-sqs');
  const client = new SQSClient({ ...clientSettings, useQueueUrlAsEndpoint: false });
  const message = {
    QueueUrl: setting('DAVIT_DEAD_LETTERS'),
    MessageBody: JSON.stringify(event),
    MessageAttributes: { ErrorMessage: { DataType: 'String', StringValue: reason } },
  };
  await client.send(new SendMessageCommand(message)).finally(() => client.destroy());
}
