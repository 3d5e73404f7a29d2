import {
  actionCell,
  describeCounts,
  duration,
  type HistoryItem,
  revisionCell,
} from '../../shared/display/operations.ts';
import { suspends } from '../../shared/model/operation.ts';
import type { Palette } from '../terminal/output.ts';
import { callerCell, messageCell, renderListing, time } from './listing.ts';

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
