import { existsSync, readFileSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { DavitError } from '../../../shared/model/errors.ts';
import { writeAtomically } from '../data-folder.ts';
import { type Listening, listenOnLoopback, readBody } from '../loopback.ts';

export interface Call {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  /** The request's body. Undefined if there is none, or if it is not JSON. */
  body: unknown;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  /** A string is sent as it is, anything else as JSON. */
  body?: unknown;
}

/** A service's behaviour. It has no timers: whatever takes time is worked out from the clock when it is asked for. */
interface Simulation<State> {
  /** Plain JSON, which `answer` changes in place. */
  state: State;
  answer(call: Call): Reply;
}

/**
 * Sits in front of the service, like a network. It may answer in the service's place, or return `lost` to break the
 * connection.
 */
type Interference = (call: Call, answer: () => Reply) => Reply | 'lost';

export interface Simulated<State> extends Listening {
  state: State;
  interference?: Interference;
}

/** With `stateFile`, the state lasts across restarts. */
export async function serveSimulation<State extends object>(
  simulation: Simulation<State>,
  stateFile?: string,
): Promise<Simulated<State>> {
  const { state } = simulation;
  if (stateFile && existsSync(stateFile)) Object.assign(state, savedIn(stateFile));

  const listening = await listenOnLoopback(0, async (request, response) => {
    try {
      const body = jsonIn(await readBody(request, 2 ** 20));
      const call = {
        method: request.method ?? '',
        url: new URL(request.url ?? '', served.url),
        headers: request.headers,
        body,
      };
      const reply = (served.interference ?? ((_call, answer) => answer()))(call, () => simulation.answer(call));
      if (stateFile && call.method !== 'GET') writeAtomically(stateFile, JSON.stringify(state));
      if (reply === 'lost') return void response.destroy();
      const isJson = reply.body !== undefined && typeof reply.body !== 'string';
      response.writeHead(reply.status, { ...(isJson && { 'content-type': 'application/json' }), ...reply.headers });
      response.end(isJson ? JSON.stringify(reply.body) : reply.body);
    } catch {
      response.writeHead(500).end();
    }
  });
  const served: Simulated<State> = { ...listening, state };
  return served;
}

function jsonIn(bytes: Buffer | undefined): unknown {
  try {
    return JSON.parse(String(bytes));
  } catch {
    return undefined;
  }
}

function savedIn(file: string): unknown {
  const saved = jsonIn(readFileSync(file));
  if (saved) return saved;
  throw new DavitError('InvalidRequest', `${file} is damaged. Remove it to start that simulated service afresh.`);
}
