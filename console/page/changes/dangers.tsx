import { objectName } from '../../../shared/display/kubectl-names.ts';
import { count, someOf } from '../../../shared/model/errors.ts';
import { Notice } from '../parts/notice.tsx';
import type { ObjectChange } from './entries.ts';

/** What a plan destroys, ahead of everything else in it. */
export function Dangers({ changes }: { changes: ObjectChange[] }) {
  const named = (idsOf: (change: ObjectChange) => string[] | undefined) => [
    ...new Set(
      changes.flatMap((change) =>
        (idsOf(change) ?? []).map((id) => objectName(id) + (change.member ? ` (${change.member})` : '')),
      ),
    ),
  ];
  const dangers = Object.entries({
    'Loses the data of': named(({ dataLoss }) => dataLoss),
    Deletes: named(({ id, action }) => (action === 'delete' ? [id] : [])),
    Replaces: named(({ id, action }) => (action === 'replace' ? [id] : [])),
    'Takes along': named(({ cascade }) => cascade),
  }).filter(([, names]) => names.length > 0);
  if (dangers.length === 0) return null;
  return (
    <Notice tone="bad" title={`This plan destroys ${changes.some(({ dataLoss }) => dataLoss) ? 'data' : 'objects'}`}>
      <ul>
        {dangers.map(([verb, names]) => (
          <li key={verb}>
            <b>
              {verb} {count(names.length, 'object')}:
            </b>{' '}
            <code>{someOf(names, 4)}</code>
          </li>
        ))}
      </ul>
    </Notice>
  );
}
