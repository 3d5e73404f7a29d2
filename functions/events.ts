import { type CommandEvent, receiveCommand } from './bus/receive.ts';
import { deadLetter } from './wiring/dead-letters.ts';
import { flows } from './wiring/flows.ts';
import { lambda } from './wiring/lambda.ts';
import { notifier } from './wiring/notifier.ts';
import { services } from './wiring/services.ts';

export const handler = lambda((event: CommandEvent) =>
  receiveCommand({ ...services, flows, notifier, deadLetter }, event),
);
