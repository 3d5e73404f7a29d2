/** The words of `ImportInProgress`, `HEALTH_OK` or `Cluster in healthy state`, in lower case with a space between. */
export function wordsOf(text: string): string {
  const spaced = text.slice(0, 200).replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' ');
  return (spaced.toLowerCase().match(/[a-z\d]+/g) ?? []).join(' ');
}

const anyOf = (list: string) => `(?:${list.trim().split(/\s+/).join('|').replaceAll('_', ' ?')})`;

const working = anyOf(`
  ready running healthy available active succeeded successful success complete completed finished done ok green bound
  established deployed installed provisioned reconciled synced synchronized in_sync up_to_date applied accepted
  admitted programmed valid created connected online up`);

const broken = anyOf(`
  failed failure failing fail error errored err degraded unhealthy unavailable unreachable unschedulable invalid
  rejected denied aborted stalled broken crashed crashing back_off timed_out deadline_exceeded
  cancell?ed red`);

const underWay = anyOf(`
  progressing in_progress provisioning creating initiali[sz]ing starting restarting bootstrapping installing deploying
  updating upgrading reconciling configuring applying scaling resizing migrating restoring recovering preparing
  setting_up finali[sz]ing promoting scheduling queued deleting terminating stopping`);

const suspended = anyOf('paused suspended stopped hibernated hibernating hibernation');

export type Meaning = 'failed' | 'broken' | 'under way' | 'suspended' | 'working';

/** The first pattern that matches decides, so `UpdateFailed` and `NotReady` are broken. */
const meanings: [Meaning | undefined, RegExp][] = [
  ['failed', /^failed$/],
  [undefined, new RegExp(`\\b(?:no|not|without|with) ${broken}\\b|\\bnot (?:${underWay}|${suspended}|pending)\\b`)],
  ['broken', new RegExp(`\\b${broken}\\b|\\bnot ?(?:yet )?${working}\\b`)],
  ['suspended', new RegExp(`\\b${suspended}$`)],
  // `PendingPopulation` and `WaitingForConsumer` may last for good, so those two words count only at the end.
  ['under way', new RegExp(`\\b${underWay}\\b|\\b(?:pending|waiting)$`)],
  [undefined, /\b(?:pending|wait|waiting|partially|partial)\b/],
  ['working', new RegExp(`\\b${working}(?: state| successfully)?$`)],
];

/** What a value of `phase`, `state` or `health` means. Undefined for an unknown word or a whole sentence. */
export function meaningOf(text: string): Meaning | undefined {
  const words = wordsOf(text.split(/[,:;(]/, 1)[0] ?? '');
  return words.split(' ').length > 5 ? undefined : meanings.find(([, pattern]) => pattern.test(words))?.[0];
}
