const mebibyte = 1024 * 1024;

export const limits = {
  wireBytes: 4 * mebibyte,
  unpackedBytes: 32 * mebibyte,
  /** Lambda refuses answers over 6 MB, measured after the body is escaped into a JSON string. */
  answerBytes: 5 * mebibyte,
  objects: 5000,
  nesting: 200,
  /** With a rollback after it, a wait this long still fits an execution's history of 25,000 events. */
  timeoutSeconds: 3 * 3600,
  /** The timeout of every step function. */
  functionSeconds: 90,
  operationDays: 30,
} as const;
