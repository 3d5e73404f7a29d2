import { changedCount, type Operation, suspends } from '../../shared/model/operation.ts';
import type { Palette } from '../terminal/output.ts';
import { callerCell, messageCell, renderListing, time } from './listing.ts';
import { describeCounts } from './summary.ts';

export type HistoryItem = Omit<Operation, 'changes'>;

/** A scheduled check that found no drift. There is one every hour, and they would bury what people did. */
export function isUneventful({ scheduled, action, status, summary }: HistoryItem): boolean {
  return scheduled === true && action === 'refresh' && status === 'succeeded' && changedCount(summary) === 0;
}

function actionCell({ action, scheduled, planOf }: HistoryItem): string {
  if (scheduled) return action === 'refresh' ? 'check' : 'correction';
  return planOf && planOf !== 'apply' ? `${planOf} plan` : action;
}

export function revisionCell({ revision, restores }: { revision?: number; restores?: number }): string {
  if (restores === undefined) return String(revision ?? '-');
  return revision === undefined ? `(restores ${restores})` : `${revision} (restores ${restores})`;
}

function duration({ createdAt, finishedAt }: HistoryItem): string {
  return finishedAt ? `${((Date.parse(finishedAt) - Date.parse(createdAt)) / 1000).toFixed(1)}s` : '-';
}

export function renderHistory(operations: HistoryItem[], palette: Palette): string[] {
  const header = 'OPERATION ACTION STATUS REVISION CALLER STARTED TOOK RESULT MESSAGE'.split(' ');
  const rows = operations.map((operation) => [
    operation.id,
    actionCell(operation),
    operation.status,
    revisionCell(operation),
    callerCell(operation.caller),
    time(operation.createdAt),
    duration(operation),
    operation.error?.code ?? (describeCounts(operation) || '-'),
    messageCell(suspends(operation.action) ? operation.message : operation.revisionMessage),
  ]);
  return renderListing(header, rows, palette);
}
