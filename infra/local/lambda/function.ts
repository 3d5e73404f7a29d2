import { DavitError } from '../../../shared/model/errors.ts';
import { Instance, type InstanceOptions } from './instance.ts';
import { InvocationError, invocationError, maxPayloadBytes } from './invocation.ts';

const stopping = () => invocationError('Lambda.ServiceException', 'The server is stopping.');

/** A function: one instance, replaced when it is next needed after a crash or a timeout. */
export class LambdaFunction {
  readonly #name: string;
  #options: InstanceOptions;
  readonly #log: (line: string) => void;
  #instance?: Instance;
  /** Instances with an earlier environment, which may still be working. */
  readonly #retiring = new Set<Instance>();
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

  /** As on Lambda, later invocations get the new value, and running ones go on with the old. */
  setVariable(name: string, value: string): void {
    const { env, timeoutSeconds } = this.#options;
    if (!(name in env) || env[name] === value) return;
    this.#options = { ...this.#options, env: { ...env, [name]: value } };
    const old = this.#instance;
    this.#instance = undefined;
    if (!old) return;
    this.#retiring.add(old);
    setTimeout(() => this.#retiring.delete(old) && old.end(stopping()), timeoutSeconds * 1000).unref();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all([this.#instance, ...this.#retiring].map((instance) => instance?.end(stopping())));
    this.#retiring.clear();
  }

  #live(): Instance {
    if (this.#stopped) throw stopping();
    if (!this.#instance || this.#instance.ended) this.#instance = new Instance(this.#options);
    return this.#instance;
  }
}
