import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Access, denial, type Principal } from '../iam.ts';
import { listenOnLoopback, readBody } from '../loopback.ts';
import { type Credentials, Keyring } from './keyring.ts';
import { AwsError, type Service, unknownOperation } from './service.ts';

export interface Gateway {
  endpoint: string;
  issue(principal: Principal): Credentials;
  /** `name` is the one that clients sign for. */
  serve(name: string, service: Service): void;
  close(): Promise<void>;
}

const maxRequestBytes = 16 * 1024 * 1024;

function parse(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    throw new AwsError('SerializationException', 'The body is not JSON.');
  }
}

function send(response: ServerResponse, status: number, output: object): void {
  const body = JSON.stringify(output);
  response.writeHead(status, {
    'content-type': 'application/x-amz-json-1.0',
    'content-length': Buffer.byteLength(body),
    'x-amzn-requestid': randomUUID(),
  });
  response.end(body);
}

/** The one endpoint behind which all local AWS services sit. */
export async function startGateway(log: (line: string) => void): Promise<Gateway> {
  const keyring = new Keyring();
  const services = new Map<string, Service>();

  async function answer(request: IncomingMessage): Promise<object> {
    const body = await readBody(request, maxRequestBytes);
    if (!body) throw new AwsError('RequestEntityTooLargeException', 'The request is too large.', 413);
    const { principal, service: name } = keyring.verify(request, body);
    const service = services.get(name);
    if (!service) throw unknownOperation(name);
    const authorize = (access: Access) => {
      if (principal.may(access)) return;
      const message = denial(principal, access);
      log(message);
      throw new AwsError('AccessDeniedException', message);
    };
    const operation = String(request.headers['x-amz-target']).replace(/^.*\./, '');
    return service({ operation, input: parse(body), authorize });
  }

  const { url, close } = await listenOnLoopback(0, (request, response) => {
    answer(request).then(
      (output) => send(response, 200, output),
      (error) => {
        if (error instanceof AwsError)
          return send(response, error.status, { __type: error.name, message: error.message });
        // A caller that went away is no fault of ours.
        if (request.complete) log(`${request.headers['x-amz-target']} failed: ${error}`);
        send(response, 500, { __type: 'InternalFailure', message: String(error) });
      },
    );
  });

  return {
    endpoint: url,
    issue: (principal) => keyring.issue(principal),
    serve: (name, service) => void services.set(name, service),
    close,
  };
}
