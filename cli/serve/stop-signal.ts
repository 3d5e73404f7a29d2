const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Signals this close together count as one: under `npm start`, Ctrl-C comes from the terminal and again from npm. */
const repeatedSignalMs = 2000;

/** Aborts at the first signal, for a graceful shutdown. A later signal exits at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  for (const signal of signals) {
    process.on(signal, () => {
      firstAt ??= Date.now();
      if (Date.now() - firstAt > repeatedSignalMs) process.exit(1);
      controller.abort();
    });
  }
  return controller.signal;
}
