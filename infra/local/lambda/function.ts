import { DavitError } from '../../../shared/model/errors.ts';
import { Instance, type InstanceOptions } from './instance.ts';
import { InvocationError, invocationError, maxPayloadBytes } from './invocation.ts';

const stopping = () => invocationError('Lambda.ServiceException', 'The server is stopping.');

/** A function: one instance, replaced when it is next needed after a crash or a timeout. */
export class LambdaFunction {
  readonly #name: string;
  readonly #options: InstanceOptions;
  readonly #log: (line: string) => void;
  #instance?: Instance;
  #stopped = false;

  constructor(name: string, options: InstanceOptions, log: (line: string) => void) {
    this.#name = name;
    this.#options = options;
    this.#log = log;
  }

  async start(): Promise<void> {
    try {
      await this.#live().ready;
    } catch (error) {
      throw new DavitError('InternalFailure', `The ${this.#name} function did not load. ${(error as Error).message}`);
    }
  }

  async invoke(payload: string): Promise<string> {
    if (Buffer.byteLength(payload) > maxPayloadBytes) {
      throw invocationError('RequestTooLargeException', `Request must be smaller than ${maxPayloadBytes} bytes`);
    }
    try {
      const answer = await this.#live().invoke(payload);
      if (Buffer.byteLength(answer) <= maxPayloadBytes) return answer;
      throw invocationError(
        'Function.ResponseSizeTooLarge',
        `Response payload size exceeded maximum allowed payload size (${maxPayloadBytes} bytes).`,
      );
    } catch (error) {
      if (error instanceof InvocationError && !this.#stopped) {
        const { output } = this.#options;
        output.write(`${new Date().toISOString()} Invoke Error ${JSON.stringify(error.fault)}\n`);
        this.#log(`The ${this.#name} function failed with ${error.name}. See ${output.path}.`);
      }
      throw error;
    }
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#instance?.end(stopping());
  }

  #live(): Instance {
    if (this.#stopped) throw stopping();
    if (!this.#instance || this.#instance.ended) this.#instance = new Instance(this.#options);
    return this.#instance;
  }
}
