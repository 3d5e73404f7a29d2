import type { IncomingMessage } from 'node:http';
import * as z from 'zod';
import type { Access } from '../iam.ts';

export interface Call {
  operation: string;
  input: unknown;
  /** The raw request, for a service that routes by path and headers. */
  request: IncomingMessage;
  body: Buffer;
  /** Throws unless the caller's policies allow it. A service calls this before it acts. */
  authorize(access: Access): void;
}

/** An answer that is more than a JSON document. */
export class HttpReply {
  readonly status: number;
  readonly body: string;
  readonly headers: Record<string, string>;

  constructor(status: number, body = '', headers = {}) {
    this.status = status;
    this.body = body;
    this.headers = headers;
  }
}

/** One AWS service. It gives an `HttpReply`, or the output of the JSON protocol. */
export type Service = (call: Call) => object | Promise<object>;

/** An error as an AWS client sees it: `name` becomes the exception's class. */
export class AwsError extends Error {
  readonly status: number;

  constructor(name: string, message: string, status = 400) {
    super(message);
    this.name = name;
    this.status = status;
  }
}

export function unknownOperation(operation: string): AwsError {
  return new AwsError('UnknownOperationException', `${operation} is not available locally`);
}

export function parseInput<Input>(schema: z.ZodType<Input>, input: unknown): Input {
  const { data, error } = schema.safeParse(input);
  if (error) throw new AwsError('ValidationException', z.prettifyError(error));
  return data;
}
