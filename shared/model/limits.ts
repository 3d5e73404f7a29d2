const mebibyte = 1024 * 1024;

export const limits = {
  wireBytes: 4 * mebibyte,
  unpackedBytes: 32 * mebibyte,
  /** Lambda refuses answers over 6 MB, measured after the body is escaped into a JSON string. */
  answerBytes: 5 * mebibyte,
  /** CloudFormation's response has 4,096 bytes. This is what the longest IDs leave for requested outputs. */
  requestedOutputBytes: 2800,
  objects: 5000,
  /** Kubernetes sets no limit for some kinds, but a name is part of a key in the table. */
  objectNameBytes: 1024,
  nesting: 200,
  /** Memory use depends on the number of values rather than on bytes, so the next four limits bound a text too. */
  values: 2_000_000,
  /** The values in one YAML document. The parser counts some of them twice. */
  valuesInYaml: 1_000_000,
  lines: 2_000_000,
  documents: 50_000,
  /** The keys and values that a schema checks, as each may add a problem. A manifest's text counts as one value. */
  checkedValues: 100_000,
  /** With a rollback after it, a wait this long still fits an execution's history of 25,000 events. */
  timeoutSeconds: 3 * 3600,
  /** A group's members times its connections, and the waves of its rollout. */
  members: 2000,
  rolloutWaves: 50,
  groupSeconds: 24 * 3600,
  /** The timeout of each Lambda function that a state machine calls. */
  functionSeconds: 90,
  /** Step Functions ends an Express execution after this long. */
  expressSeconds: 300,
  operationDays: 30,
  /** How long a plan can be applied. */
  planDays: 7,
  /** The characters of a revision's message, or of a suspension's reason. */
  messageLength: 1000,
  suspensionDays: 365,
} as const;

const unitSeconds: Record<string, number> = { h: 3600, m: 60, s: 1 };

/** The seconds in text such as `90s`, `5m` or `1h30m`; undefined if it is not a duration. */
export function parseDuration(text: string): number | undefined {
  if (!/^(\d{1,9}(\.\d{1,9})?[hms]){1,3}$/i.test(text)) return undefined;
  let seconds = 0;
  for (const [, amount, unit = ''] of text.toLowerCase().matchAll(/([\d.]+)([hms])/g)) {
    seconds += Number(amount) * (unitSeconds[unit] ?? 0);
  }
  return seconds;
}

export const timeoutRule = `a duration such as 90s or 5m, from 1s to ${limits.timeoutSeconds / 3600}h`;

export function isTimeout(text: string): boolean {
  const seconds = parseDuration(text) ?? 0;
  return seconds >= 1 && seconds <= limits.timeoutSeconds;
}

export const suspensionRule = `a duration such as 30m or 2h, from 1s to ${limits.suspensionDays * 24}h`;

export function isSuspensionTime(text: string): boolean {
  const seconds = parseDuration(text) ?? 0;
  return seconds >= 1 && seconds <= limits.suspensionDays * 24 * 3600;
}
