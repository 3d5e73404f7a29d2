import { openSync } from 'node:fs';
import { isatty, ReadStream } from 'node:tty';
import type { Operation } from '../../shared/model/operation.ts';
import type { ApplyFlags } from '../flags.ts';
import { renderOutcome, renderWarningsAndError } from '../render/outcome.ts';
import { paletteFor, printJson, tell } from '../terminal/output.ts';
import { operate, report, withProgress } from './operate.ts';
import type { Calls } from './operations.ts';

/** On a terminal, plans the change first and asks before anything is deleted or replaced. */
export async function operateConfirmed(calls: Calls, flags: ApplyFlags): Promise<void> {
  const keyboard = flags.yes ? undefined : openKeyboard([...(flags.filename ?? []), flags.options].includes('-'));
  if (keyboard) {
    const plan = await withProgress(calls.plan, flags);
    if (plan.status !== 'succeeded') return report(plan, flags);
    if (plan.summary.delete || plan.summary.replace) {
      const palette = paletteFor(process.stderr);
      tell([...renderOutcome(plan, palette), ...renderWarningsAndError(plan, palette)]);
      if (!(await askYes(keyboard, 'Go ahead?'))) return reportDeclined(plan, flags);
    }
  }
  await operate(calls.run, flags);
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
