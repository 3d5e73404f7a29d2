import type { Operation } from '../../shared/model/operation.ts';
import { planOf, type Request } from '../client/requests.ts';
import type { ApplyFlags } from '../flags.ts';
import { renderOutcome, renderTrouble } from '../render/outcome.ts';
import { paletteFor } from '../terminal/palette.ts';
import { askYes, openKeyboard } from '../terminal/prompt.ts';
import { printJson, tell } from '../terminal/streams.ts';
import { attend, operate, report, start } from './operate.ts';

/** On a terminal, plans the request first and asks before anything is deleted or replaced. */
export async function operateConfirmed(request: Request, flags: ApplyFlags): Promise<void> {
  const keyboard = flags.yes ? undefined : openKeyboard([...(flags.filename ?? []), flags.options].includes('-'));
  if (keyboard) {
    const plan = await attend(await start(planOf(request), flags), flags);
    if (plan.status !== 'succeeded') return report(plan, flags);
    if (plan.summary.delete || plan.summary.replace) {
      const palette = paletteFor(process.stderr);
      tell([...renderOutcome(plan, palette), ...renderTrouble(plan, palette)]);
      if (!(await askYes(keyboard, 'Go ahead?'))) return reportDeclined(plan, flags);
    }
  }
  await operate(request, flags);
}

/** Declining is no error, so it has no code. The exit code still tells a script that the change was not made. */
function reportDeclined(plan: Operation, { json }: ApplyFlags): void {
  if (json) printJson({ status: 'cancelled', error: null, plan });
  tell(['Cancelled: not confirmed, so nothing was changed.']);
  process.exitCode = 1;
}
