import { randomUUID } from 'node:crypto';
import { Worker } from 'node:worker_threads';
import {
  type Invocation,
  InvocationError,
  invocationError,
  type WorkerMessage,
  type WorkerSetup,
} from './invocation.ts';
import type { LogFile } from './log-file.ts';

export interface InstanceOptions {
  worker: string | URL;
  setup: WorkerSetup;
  env: NodeJS.ProcessEnv;
  timeoutSeconds: number;
  output: LogFile;
}

const loadingMs = 60_000;

/** One worker thread, and the invocations under way in it. */
export class Instance {
  /** Settles when the handler has loaded, or failed to. */
  readonly ready: Promise<void>;
  readonly #thread: Worker;
  readonly #timeoutSeconds: number;
  readonly #pending = new Map<string, { resolve(payload: string): void; reject(error: Error): void }>();
  #ended?: InvocationError;

  constructor({ worker, setup, env, timeoutSeconds, output }: InstanceOptions) {
    this.#timeoutSeconds = timeoutSeconds;
    const thread = new Worker(worker, { workerData: setup, env, execArgv: [], stdout: true, stderr: true });
    this.#thread = thread;
    for (const stream of [thread.stdout, thread.stderr]) stream.on('data', (chunk) => output.write(chunk));
    thread.on('error', (error) => {
      output.write(`${error?.stack ?? error}\n`);
      this.#ended ??= invocationError('Runtime.ExitError', `Runtime exited with error: ${error}`);
    });

    this.ready = new Promise((resolve, reject) => {
      const loading = setTimeout(() => {
        this.#ended ??= invocationError('Sandbox.Timedout', 'Init timed out');
        void thread.terminate();
      }, loadingMs);
      thread.on('message', (message: WorkerMessage) => {
        if (message !== 'ready') return this.#settle(message);
        clearTimeout(loading);
        resolve();
      });
      thread.on('exit', (status) => {
        clearTimeout(loading);
        this.#ended ??= invocationError('Runtime.ExitError', `Runtime exited with error: exit status ${status}`);
        reject(this.#ended);
        for (const invocation of this.#pending.values()) invocation.reject(this.#ended);
      });
    });
    // Avoids an unhandled rejection. Whoever needs the instance awaits `ready` and sees the failure.
    this.ready.catch(() => {});
  }

  get ended(): boolean {
    return this.#ended !== undefined;
  }

  async invoke(payload: string): Promise<string> {
    await this.ready;
    if (this.#ended) throw this.#ended;
    const ms = this.#timeoutSeconds * 1000;
    const invocation: Invocation = { requestId: randomUUID(), payload, deadline: Date.now() + ms };
    let timedOut = false;
    // Only ending the thread stops an invocation. The thread's other invocations then fail with a transient error.
    const timer = setTimeout(() => {
      timedOut = true;
      void this.end(invocationError('Lambda.ServiceException', 'Another invocation in this thread timed out.'));
    }, ms);
    try {
      return await new Promise((resolve, reject) => {
        this.#pending.set(invocation.requestId, { resolve, reject });
        this.#thread.postMessage(invocation);
      });
    } catch (error) {
      if (!timedOut) throw error;
      const message = `RequestId: ${invocation.requestId} Error: Task timed out after ${this.#timeoutSeconds}.00 seconds`;
      throw invocationError('Sandbox.Timedout', message);
    } finally {
      clearTimeout(timer);
      this.#pending.delete(invocation.requestId);
    }
  }

  /** Invocations under way fail with `reason` once the thread is gone, so a retry never runs beside them. */
  async end(reason: InvocationError): Promise<void> {
    this.#ended ??= reason;
    // V8 can abort the whole process when a thread is terminated while it evaluates modules.
    await this.ready.catch(() => {});
    await this.#thread.terminate();
  }

  #settle(message: Exclude<WorkerMessage, 'ready'>): void {
    const invocation = this.#pending.get(message.requestId);
    if ('fault' in message) invocation?.reject(new InvocationError(message.fault));
    else invocation?.resolve(message.payload);
  }
}
