import { receiveRequest } from './custom-resource/receive.ts';
import { flows } from './wiring/flows.ts';
import { lambda } from './wiring/lambda.ts';
import { readS3 } from './wiring/s3.ts';
import { services } from './wiring/services.ts';
import { settings } from './wiring/settings.ts';

export const handler = lambda((event: unknown, signal) =>
  receiveRequest(
    {
      ...services,
      flows,
      connections: settings.connections,
      download: (uri, property) => readS3(uri, property, signal),
    },
    event,
  ),
);
