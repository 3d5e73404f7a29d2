import { openSync } from 'node:fs';
import { isatty, ReadStream } from 'node:tty';
import { DavitError, type Failure, hasCode } from '../../shared/model/errors.ts';
import { changedCount, type Operation } from '../../shared/model/operation.ts';
import type { ApplyFlags } from '../flags.ts';
import { renderWarningsAndError } from '../render/outcome.ts';
import { describeSuspension } from '../render/resource.ts';
import { paletteFor, printJson, tell } from '../terminal/output.ts';
import type { Calls } from './calls.ts';
import { clientFor, operate, renderFinished, report, withProgress } from './operate.ts';

/** On a terminal, plans the change first and asks before anything is deleted or replaced. */
export async function operateConfirmed(calls: Calls, flags: ApplyFlags): Promise<void> {
  const inputWasPiped = [...(flags.filename ?? []), ...(flags.values ?? []), flags.options].includes('-');
  const keyboard = flags.yes || flags.plan ? undefined : openKeyboard(inputWasPiped);
  if (!keyboard) return void (await operate(calls.run, flags));

  const plan = await withProgress(calls.plan, flags);
  if (plan.status !== 'succeeded') return report(plan, flags);
  if (needsConfirming(plan)) {
    if (!calls.ignoresSuspension) await checkNotSuspended(plan.resource, flags);
    const palette = paletteFor(process.stderr);
    tell([...(await renderFinished(plan, flags, palette)), ...renderWarningsAndError(plan, palette)]);
    if (!(await askYes(keyboard, 'Go ahead?'))) return reportDeclined(plan, flags);
  }
  // A plan with nothing to ask about is applied by its ID too: planning again might find a deletion.
  await applyPlan(calls, plan, flags);
}

const destroys = (summary: Operation['summary'] = {}) => Boolean(summary.delete || summary.replace);

/** A group's summary counts members, and a member that is only updated may still delete or replace objects. */
export function needsConfirming({ summary, ofGroup, changes }: Operation): boolean {
  if (destroys(summary)) return true;
  if (!ofGroup) return false;
  // An answer that would be too large leaves out members, and any of those might delete something.
  const unseen = changes.filter(({ action }) => action !== 'unchanged').length < changedCount(summary);
  return unseen || Boolean(summary.release) || changes.some((member) => destroys(member.summary));
}

/** A suspended resource can be planned, so the server would refuse only after the person has answered. */
async function checkNotSuspended(name: string, flags: ApplyFlags): Promise<void> {
  const resource = await clientFor(flags)
    .get(name)
    .catch((error) => (hasCode(error, 'NotFound') ? undefined : Promise.reject(error)));
  if (!resource?.suspended) return;
  const advice = `Run "davit resume ${name}", or pass --ignore-suspension.`;
  throw new DavitError('ResourceConflict', `${name} is suspended ${describeSuspension(resource.suspended)}\n${advice}`);
}

const isStale = ({ code, message }: Failure) => code === 'ResourceConflict' && /\bstale\b/.test(message);

/** The server's advice for a stale plan is to make a new plan, which this command does by itself. */
async function applyPlan(calls: Calls, plan: Operation, flags: ApplyFlags): Promise<void> {
  const advice = 'Run the command again to see the new plan.';
  const operation = await operate(calls.runPlan(plan), flags).catch((error) => {
    throw error instanceof DavitError && isStale(error)
      ? new DavitError(error.code, `${error.message}\n${advice}`)
      : error;
  });
  if (operation?.error && isStale(operation.error)) tell([advice]);
}

/** Declining is no error, so it has no code. The exit code still tells a script that the change was not made. */
function reportDeclined(plan: Operation, { json }: ApplyFlags): void {
  if (json) printJson({ status: 'cancelled', error: null, plan });
  tell(['Cancelled: not confirmed, so nothing was changed.']);
  process.exitCode = 1;
}

/** The keyboard, if a person is there. When manifests were piped in, it is the controlling terminal. */
function openKeyboard(inputWasPiped: boolean): NodeJS.ReadStream | undefined {
  if (!process.stderr.isTTY) return undefined;
  if (!inputWasPiped) return isatty(0) ? process.stdin : undefined;
  try {
    return new ReadStream(openSync('/dev/tty', 'r'));
  } catch {
    return undefined;
  }
}

async function askYes(keyboard: NodeJS.ReadStream, question: string): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: keyboard, terminal: false });
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^y(es)?$/i.test(String(answer.value).trim());
}
