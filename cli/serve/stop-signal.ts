const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Under `npm start` one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const echoMs = 2000;

/** Aborts at the first signal to stop. Another one, some time later, gives up on stopping in good order. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  for (const signal of signals) {
    process.on(signal, () => {
      firstAt ??= Date.now();
      if (Date.now() - firstAt > echoMs) process.exit(1);
      controller.abort();
    });
  }
  return controller.signal;
}
