// An execution's history holds 25,000 events, and a round of Task, Choice and Wait takes 9. So a group's operation,
// which may last a day, has to slow down once it has used part of them.

const quickRounds = 900;
const longestQuickWait = 10;
/** The least that a later round lasts, with its wait. */
const slowRoundSeconds = 60;

export function secondsToWait(round: number, wanted: number, spentSeconds: number, secondsLeft: number): number {
  const seconds = round < quickRounds ? Math.min(wanted, longestQuickWait) : slowRoundSeconds - spentSeconds;
  return Math.max(Math.ceil(Math.min(seconds, secondsLeft)), 0);
}
