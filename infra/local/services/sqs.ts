import { createHash } from 'node:crypto';
import * as z from 'zod';
import { AwsError, parseInput, type Service, unknownOperation } from '../gateway/service.ts';
import type { Spool } from '../spool.ts';
import { ignored, type Template, unsupported } from '../template/template.ts';

interface Letter {
  Body: string;
  MessageAttributes?: Record<string, { DataType: string; StringValue: string }>;
}

export interface DeadLetters {
  url: string;
  arn: string;
  add(letter: Letter): string;
  service: Service;
}

const queueSchema = z.strictObject({ MessageRetentionPeriod: ignored, SqsManagedSseEnabled: ignored, Tags: ignored });
const callSchema = z.object({
  QueueUrl: z.string(),
  MessageBody: z.string().default(''),
  MessageAttributes: z.record(z.string(), z.object({ DataType: z.string(), StringValue: z.string() })).optional(),
  MaxNumberOfMessages: z.int().min(1).max(10).default(1),
  ReceiptHandle: z.string().default(''),
});

const md5 = (text: string) => createHash('md5').update(text).digest('hex');

/** The stack's one queue. A message stays visible until it is deleted. */
export function loadDeadLetters(template: Template, spool: Spool<Letter>, log: (line: string) => void): DeadLetters {
  const [queue, another] = template.resources('AWS::SQS::Queue', queueSchema);
  if (!queue || another) throw unsupported('AWS::SQS::Queue', 'there must be exactly one');
  const { ref: url, arn } = queue;

  function add(letter: Letter): string {
    log(`An event went to the dead-letter queue: ${letter.MessageAttributes?.ErrorMessage?.StringValue}`);
    return spool.put(letter);
  }

  const service: Service = ({ operation, input, authorize }) => {
    if (!['SendMessage', 'ReceiveMessage', 'DeleteMessage'].includes(operation)) throw unknownOperation(operation);
    const { QueueUrl, MessageBody: Body, MessageAttributes, ...asked } = parseInput(callSchema, input);
    if (QueueUrl !== url) throw new AwsError('QueueDoesNotExist', 'The specified queue does not exist.');
    authorize({ action: `sqs:${operation}`, resource: arn });
    if (operation === 'SendMessage')
      return { MessageId: add({ Body, MessageAttributes }), MD5OfMessageBody: md5(Body) };
    if (operation === 'DeleteMessage') {
      spool.remove(asked.ReceiptHandle);
      return {};
    }
    const Messages = spool
      .ids()
      .slice(0, asked.MaxNumberOfMessages)
      .map((id) => {
        const letter = spool.get(id);
        return { ...letter, MessageId: id, ReceiptHandle: id, MD5OfBody: md5(letter.Body) };
      });
    return { Messages };
  };
  return { url, arn, add, service };
}
