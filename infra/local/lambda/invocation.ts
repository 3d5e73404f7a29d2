export const maxPayloadBytes = 6 * 1024 * 1024;

/** A failed invocation, in Lambda's JSON form. */
export interface Fault {
  errorType: string;
  errorMessage: string;
  trace?: string[];
}

/** What a worker thread is given at its start. */
export interface WorkerSetup {
  module: string;
  handler: string;
  functionArn: string;
}

export interface Invocation {
  requestId: string;
  payload: string;
  deadline: number;
}

export type WorkerMessage = 'ready' | { requestId: string; payload: string } | { requestId: string; fault: Fault };

export class InvocationError extends Error {
  readonly fault: Fault;

  constructor(fault: Fault) {
    super(fault.errorMessage);
    this.name = fault.errorType;
    this.fault = fault;
  }
}

export const invocationError = (errorType: string, errorMessage: string) =>
  new InvocationError({ errorType, errorMessage });
