import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { storageUnavailable } from '../../../shared/model/errors.ts';
import { StorageError } from '../disk.ts';
import { type Access, denial, type Principal } from '../iam.ts';
import { listenOnLoopback, readBody } from '../loopback.ts';
import { type Credentials, Keyring } from './keyring.ts';
import { AwsError, HttpReply, type Service, unknownOperation } from './service.ts';

export interface Gateway {
  endpoint: string;
  issue(principal: Principal): Credentials;
  verify: Keyring['verify'];
  /** Registers a service under the name that clients put in their signatures. */
  serve(name: string, service: Service): void;
  close(): Promise<void>;
}

const maxRequestBytes = 16 * 1024 * 1024;

function parse(body: Buffer): unknown {
  try {
    return body.length > 0 ? JSON.parse(body.toString()) : {};
  } catch {
    throw new AwsError('SerializationException', 'The body is not JSON.');
  }
}

function send(response: ServerResponse, { status, body, headers }: HttpReply): void {
  response.writeHead(status, {
    'content-type': 'application/x-amz-json-1.0',
    'content-length': Buffer.byteLength(body),
    'x-amzn-requestid': randomUUID(),
    ...headers,
  });
  response.end(body);
}

const failure = (status: number, type: string, message: string) =>
  new HttpReply(status, JSON.stringify({ __type: type, message }), { 'x-amzn-errortype': type });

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
    return service({ operation, input: parse(body), request, body, authorize });
  }

  const { url, close } = await listenOnLoopback(0, (request, response) => {
    answer(request).then(
      (output) => send(response, output instanceof HttpReply ? output : new HttpReply(200, JSON.stringify(output))),
      (error) => {
        if (error instanceof AwsError) return send(response, failure(error.status, error.name, error.message));
        if (error instanceof StorageError) return send(response, failure(503, storageUnavailable, error.message));
        // A request that the caller abandoned is not logged as a failure.
        if (request.complete) log(`${request.headers['x-amz-target']} failed: ${error}`);
        send(response, failure(500, 'InternalFailure', String(error)));
      },
    );
  });

  return {
    endpoint: url,
    issue: (principal) => keyring.issue(principal),
    verify: (request, body) => keyring.verify(request, body),
    serve: (name, service) => void services.set(name, service),
    close,
  };
}
