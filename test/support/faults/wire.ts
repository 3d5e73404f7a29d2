import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';

/** What happens to a call. docs/reliability.md has a table of them. */
export type Way =
  | 'before'
  | 'after'
  | 'twice'
  | 'outage'
  | 'late'
  | 'after the end'
  | 'read-only'
  | 'briefly read-only'
  | 'cancel'
  | 'overtaken'
  | 'delayed';

export interface Call {
  name: string;
  writes: boolean;
  aws?: boolean;
  table?: boolean;
}

export const writesToProviders = (calls: Call[]) =>
  calls.flatMap(({ name, writes, aws }) => (writes && !aws ? name : []));

export interface Fault {
  calls: string[];
  way: Way;
  writes?: boolean;
  /** Afterwards the user deletes the resource, and does not send the request again. */
  givesUp?: boolean;
  /** A fault in the request that is sent while the call is held back. */
  meanwhile?: Fault;
}

/** A late copy arrives once this many more writes have been answered. */
const lateBy = 2;
/** Fewer than the attempts that a step has. */
const briefRefusals = 3;

export interface Peer {
  url(): string;
  ca?: Buffer;
  /** The same for the same call in another run. */
  describe(request: http.IncomingMessage, body: string): { what: string } & Omit<Call, 'name'>;
  /** The answer to a broken call. With none, the connection is cut. */
  failure(acted: boolean): { status: number; body: string } | undefined;
}

/** Proxies on loopback that list the calls which pass, and break the chosen ones. */
export class Wire {
  /** Each is named by what it is and by how many like it came before. */
  calls: Call[] = [];
  broken = 0;
  inFlight = 0;
  #fault?: Fault;
  #meanwhile?: () => Promise<void>;
  #holding = false;
  #refusalsLeft = 0;
  #copies: { writesLeft: number; send(): Promise<unknown> }[] = [];
  #down = false;
  #seen = new Map<string, number>();
  #servers: http.Server[] = [];

  /** Starts a new list. `meanwhile` is the user's other request, for a fault that holds its call back. */
  listen(fault?: Fault, meanwhile?: () => Promise<void>): void {
    this.#meanwhile = meanwhile;
    this.calls = [];
    this.broken = 0;
    this.#seen.clear();
    this.#fault = fault;
  }

  mend(): void {
    this.#fault = undefined;
    this.#down = false;
    this.#refusalsLeft = 0;
  }

  /** Sends the late copies that are due, or else all of them. */
  async deliverCopies({ onlyDue = false } = {}): Promise<void> {
    const due = this.#copies.filter(({ writesLeft }) => !onlyDue || writesLeft <= 0);
    this.#copies = this.#copies.filter((copy) => !due.includes(copy));
    for (const { send } of due) await send();
  }

  /** Gives the URL that leads to the peer through this wire. Headers pass as they are, so signatures hold. */
  async tap(peer: Peer): Promise<string> {
    const transport = peer.ca ? https : http;
    const agent = new transport.Agent({ keepAlive: true, ca: peer.ca });
    const forward = async ({ method, url, headers }, body: Buffer) => {
      const [answer] = await once(
        transport.request(peer.url() + url, { method, headers, agent }).end(body),
        'response',
      );
      return { status: answer.statusCode, headers: answer.headers, body: await buffer(answer) };
    };

    const pass = async (request: http.IncomingMessage) => {
      const body = await buffer(request);
      const send = () => forward(request, body);
      const call = peer.describe(request, body.toString());
      const way = this.#wayOf(call);
      if (way === 'before') return peer.failure(false);
      if (way === 'cancel' || way === 'overtaken' || way === 'delayed') await this.#hold();
      const answer = await send();
      if (call.writes) for (const copy of this.#copies) copy.writesLeft--;
      await this.deliverCopies({ onlyDue: true });
      if (way === 'late') this.#copies.push({ send, writesLeft: lateBy });
      if (way === 'after the end') this.#copies.push({ send, writesLeft: Number.POSITIVE_INFINITY });
      if (way === 'twice') return send();
      return way === 'after' || way === 'outage' ? peer.failure(true) : answer;
    };
    const server = http.createServer({ noDelay: true, keepAliveTimeout: 0 }, async (request, response) => {
      this.inFlight++;
      const answer = await pass(request).catch(() => undefined);
      this.inFlight--;
      if (!answer) return response.destroy();
      response.writeHead(answer.status, answer.headers ?? { 'content-type': 'application/json' }).end(answer.body);
    });
    this.#servers.push(server.on('close', () => agent.destroy()));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${server.address().port}`;
  }

  close(): void {
    for (const server of this.#servers) server.close().closeAllConnections();
  }

  /** A call that is held back does not count as in flight, so that the other request can wait for quiet. */
  async #hold(): Promise<void> {
    this.#holding = true;
    this.inFlight--;
    await this.#meanwhile?.();
    this.inFlight++;
    this.#holding = false;
  }

  #wayOf({ what: called, ...nature }): Way | undefined {
    if (this.#down) return 'before';
    const what = this.#holding && called.startsWith('api ') ? `meanwhile ${called}` : called;
    const nth = (this.#seen.get(what) ?? 0) + 1;
    this.#seen.set(what, nth);
    const name = `${what} #${nth}`;
    this.calls.push({ name, ...nature });

    const way = [this.#fault, this.#fault?.meanwhile].find((fault) => fault?.calls.includes(name))?.way;
    if (way === 'outage') this.#down = true;
    if (way === 'read-only') this.#refusalsLeft = Number.POSITIVE_INFINITY;
    if (way === 'briefly read-only') this.#refusalsLeft = briefRefusals;
    const refused = nature.table && nature.writes && this.#refusalsLeft > 0;
    if (refused) this.#refusalsLeft--;
    if (way || refused) this.broken++;
    return refused ? 'before' : way;
  }
}
