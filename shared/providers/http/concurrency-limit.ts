import { setMaxListeners } from 'node:events';

/** The limit at the start, which is more requests than a step ever sends at once. */
const unlimited = 256;

/** One request's place among those in flight. */
export interface Slot {
  /** Frees the slot. If the server throttled the request, `pauseMs` is how long it asked us to wait. */
  release(outcome?: { admitted: true } | { admitted: false; pauseMs: number }): void;
}

/**
 * How many requests one server gets at once. As in TCP, the limit halves when the server turns a request away, and
 * grows by one for each full round that it admits. If the server turns away most of a round, the limit falls straight to
 * the number that it admitted.
 */
export class ConcurrencyLimit {
  #limit = unlimited;
  #inFlight = 0;
  /** How often the limit has been halved. It lets requests that were throttled together halve the limit only once. */
  #halvings = 0;
  /** How many requests of the round that caused the last halving have not been turned away. */
  #notRefused = 0;
  #growsFrom = 0;
  readonly #queue = new Set<() => void>();

  /** Waits for a free slot, in order of arrival. Returns undefined if the signal fires first. */
  acquire(signal: AbortSignal): Promise<Slot | undefined> {
    if (this.#queue.size === 0 && this.#hasFreeSlot()) return Promise.resolve(this.#take());
    if (signal.aborted) return Promise.resolve(undefined);
    setMaxListeners(0, signal);
    return new Promise((resolve) => {
      const admit = () => {
        signal.removeEventListener('abort', leave);
        resolve(this.#take());
      };
      const leave = () => {
        this.#queue.delete(admit);
        resolve(undefined);
      };
      signal.addEventListener('abort', leave, { once: true });
      this.#queue.add(admit);
    });
  }

  #hasFreeSlot(): boolean {
    return this.#inFlight + 1 <= this.#limit;
  }

  #take(): Slot {
    const halvings = this.#halvings;
    const inFlightAtStart = ++this.#inFlight;
    return {
      release: (outcome) => {
        if (outcome?.admitted === false) {
          this.#growsFrom = Math.max(this.#growsFrom, Date.now() + outcome.pauseMs);
          if (halvings === this.#halvings) this.#halve(Math.max(inFlightAtStart, this.#inFlight));
          if (halvings === this.#halvings - 1) this.#limit = Math.max(Math.min(this.#limit, --this.#notRefused), 1);
        } else if (outcome && Date.now() >= this.#growsFrom) {
          this.#limit = Math.min(this.#limit + 1 / this.#limit, unlimited);
        }
        this.#inFlight--;
        this.#admitQueued();
      },
    };
  }

  #halve(inFlight: number): void {
    this.#halvings++;
    this.#notRefused = inFlight;
    this.#limit = Math.max(Math.min(this.#limit, inFlight) / 2, 1);
  }

  #admitQueued(): void {
    for (const admit of this.#queue) {
      if (!this.#hasFreeSlot()) return;
      this.#queue.delete(admit);
      admit();
    }
  }
}
