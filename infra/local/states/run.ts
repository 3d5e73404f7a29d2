import { StateMachine, type StateMachineDefinition } from 'aws-local-stepfunctions';
import type { Definition } from './definition.ts';

export const maxDataBytes = 256 * 1024;

/** Where an execution is: a state, and that state's input as JSON. */
export interface Position {
  state: string;
  data: string;
}

type Outcome = { status: 'SUCCEEDED'; output: string } | { status: 'FAILED'; error: string; cause: string };

export interface Tasks {
  /** Called on entering a state. The state's task starts once the promise has settled. */
  entered(position: Position): Promise<void>;
  /** Takes and gives JSON. An error's name and message become `Error` and `Cause`. */
  invoke(functionArn: string, payload: string): Promise<string>;
}

// The interpreter needs Promise.withResolvers, which Node 20 lacks.
(Promise as { withResolvers?: () => object }).withResolvers ??= () => {
  const settlers = {};
  const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  return { promise, ...settlers };
};

/** An error that no Retry or Catch applies to. */
class Fatal extends Error {
  readonly isRetryable = false;
  readonly isCatchable = false;

  constructor(name: string, message: string) {
    super(message);
    this.name = name;
  }
}

function withinLimit(state: string, data: string): string {
  if (Buffer.byteLength(data) <= maxDataBytes) return data;
  throw new Fatal(
    'States.DataLimitExceeded',
    `The state/task '${state}' returned a result with a size exceeding the maximum number of bytes service limit.`,
  );
}

/** Runs from `position` to the end. Once `signal` is aborted no task starts, and the outcome means nothing. */
export async function run(definition: Definition, from: Position, tasks: Tasks, signal: AbortSignal): Promise<Outcome> {
  const handler = (state: string, functionArn: string) => async (input: unknown) => {
    const data = withinLimit(state, JSON.stringify(input));
    await tasks.entered({ state, data });
    // Aborting during a back-off makes the interpreter fire the remaining retries at once.
    if (signal.aborted) throw new Fatal('Aborted', 'The execution was aborted.');
    return JSON.parse(withinLimit(state, await tasks.invoke(functionArn, data)));
  };
  const handlers = Object.entries(definition.States).flatMap(([name, state]) =>
    state.Type === 'Task' ? [[name, handler(name, state.Resource)] as const] : [],
  );

  // Starting in the middle leaves states unreachable, which its validator would refuse.
  const machine = new StateMachine({ ...definition, StartAt: from.state } as StateMachineDefinition, {
    validationOptions: { noValidate: true },
  });
  const { result, abort } = machine.run(JSON.parse(from.data), {
    overrides: { taskResourceLocalHandlers: Object.fromEntries(handlers) },
  });
  signal.addEventListener('abort', abort);
  try {
    return { status: 'SUCCEEDED', output: JSON.stringify(await result) };
  } catch (error) {
    const { name, message } = ((error as Error).cause ?? error) as Error;
    return { status: 'FAILED', error: name, cause: message };
  }
}
