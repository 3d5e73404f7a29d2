import { constants } from 'node:os';
import { DavitClient, OperationError, type Starting } from '../../shared/client/index.ts';
import { commandLine } from '../../shared/display/command-line.ts';
import { hasChanges } from '../../shared/display/operations.ts';
import { printable } from '../../shared/display/printable.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { locks, type Operation } from '../../shared/model/operation.ts';
import type { FollowFlags, GlobalFlags } from '../flags.ts';
import { renderOperationAsMarkdown } from '../render/markdown.ts';
import { renderOutcome, renderWarningsAndError } from '../render/outcome.ts';
import { howToApply } from '../render/summary.ts';
import { type Palette, paletteFor, print, printJson, tell } from '../terminal/output.ts';
import { openProgress, type Progress } from '../terminal/progress.ts';
import { sandboxNote } from './sandbox-note.ts';

/** A call of the client that starts or follows an operation. */
export type OperationCall = (davit: DavitClient, how: Starting) => Promise<Operation>;

/** For the command, DAVIT_URL wins over --data. For the client, a given `data` would win. */
export function clientFor({ data }: GlobalFlags): DavitClient {
  return new DavitClient(process.env.DAVIT_URL ? {} : { data });
}

/** The client throws an operation that failed or was cancelled. The command prints it, so it takes it as a result. */
export function orFailed(pending: Promise<Operation>): Promise<Operation> {
  return pending.catch((error) => (error instanceof OperationError ? error.operation : Promise.reject(error)));
}

export const dataFlag = ({ data }: GlobalFlags): string[] => (data ? ['--data', data] : []);

function nextSteps({ id }: Operation, flags: GlobalFlags): string[] {
  const line = (verb: string) => commandLine(['davit', verb, id, ...dataFlag(flags)]);
  return [`Follow it: ${line('watch')}`, `Stop it:   ${line('cancel')}`];
}

/** Makes the call, and shows the operation's progress until it ends. Ctrl-C stops the command, never the operation. */
export async function withProgress(call: OperationCall, flags: GlobalFlags): Promise<Operation> {
  const interruption = new AbortController();
  let progress: Progress | undefined;
  let latest: Operation;

  function onProgress(operation: Operation): void {
    // Signals are caught only from here on, because the message about an interruption needs the operation's ID.
    if (!progress) process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
    latest = operation;
    progress ??= openProgress();
    progress.show({ ...operation, remarks: sandboxNote(operation, flags) });
  }

  function interrupt(signal: NodeJS.Signals): void {
    process.exitCode = 128 + constants.signals[signal];
    const lines = [`Interrupted, but the ${latest.action} goes on.`, ...nextSteps(latest, flags)];
    interruption.abort(new DavitError('NotStabilized', lines.join('\n')));
  }

  try {
    return await orFailed(call(clientFor(flags), { onProgress, signal: interruption.signal }));
  } finally {
    progress?.close();
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

export function exitCodeOf(operation: Operation, { detailedExitcode }: FollowFlags): number {
  if (operation.status !== 'succeeded') return 1;
  return detailedExitcode && !locks(operation.action) && hasChanges(operation) ? 2 : 0;
}

/** A finished operation in the format that the flags ask for. A group's includes what its members did. */
export async function renderFinished(operation: Operation, flags: FollowFlags, palette: Palette): Promise<string[]> {
  const markdown = flags.format === 'markdown';
  if (!operation.ofGroup) return markdown ? renderOperationAsMarkdown(operation) : renderOutcome(operation, palette);
  const { fetchMemberOperations } = await import('./member-operations.ts');
  const { renderGroupAsMarkdown, renderGroupOutcome } = await import('../render/group/outcome.ts');
  const members = await fetchMemberOperations(operation, clientFor(flags));
  return markdown ? renderGroupAsMarkdown(operation, members) : renderGroupOutcome(operation, members, palette);
}

export async function report(operation: Operation, flags: FollowFlags): Promise<void> {
  if (flags.json) printJson(operation);
  else print(await renderFinished(operation, flags, paletteFor(process.stdout)));
  const next = !flags.json && flags.format !== 'markdown' && howToApply(operation, dataFlag(flags));
  if (next) print([next.lead, `  ${next.command}`]);
  tell([...renderWarningsAndError(operation, paletteFor(process.stderr)), ...sandboxNote(operation, flags)]);
  process.exitCode = exitCodeOf(operation, flags);
}

/** Makes the call and prints the result. Returns the finished operation, or nothing with --detach. */
export async function operate(call: OperationCall, flags: FollowFlags): Promise<Operation | undefined> {
  if (flags.detach) {
    const started = await call(clientFor(flags), { detach: true });
    if (flags.json) printJson(started);
    else print([printable(started.id)]);
    tell(nextSteps(started, flags));
    return undefined;
  }
  const finished = await withProgress(call, flags);
  await report(finished, flags);
  return finished;
}
