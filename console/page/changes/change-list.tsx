// The changes of a plan, a refresh or a comparison of revisions.
import { useMemo, useState } from 'react';
import { objectName } from '../../../shared/display/kubectl-names.ts';
import { withheldValuesNote } from '../../../shared/display/operations.ts';
import { summarize } from '../../../shared/model/operation.ts';
import { useParameter } from '../addresses.ts';
import { matches, SearchBox } from '../parts/filters.tsx';
import { LongList } from '../parts/long-list.tsx';
import { Empty } from '../parts/notice.tsx';
import { type Entry, entriesOf, type ObjectChange, reviewOrder } from './entries.ts';
import { ActionTag, EntryCard, type Wording } from './entry-card.tsx';

/** In a longer list, new objects start closed, so that their content does not bury the other changes. */
const fewEntries = 5;

export function ChangeList({ changes, wording = 'plan' }: { changes: ObjectChange[]; wording?: Wording }) {
  const [[search], [action, setAction]] = [useParameter('search'), useParameter('action')];
  const entries = useMemo(() => {
    const chosen = changes.filter(
      (change) =>
        (action ? change.action === action : change.action !== 'unchanged') &&
        (!search || matches(search, [change.id, objectName(change.id), change.member])),
    );
    return entriesOf(chosen, !search);
  }, [changes, search, action]);
  const summary = useMemo(() => summarize(changes), [changes]);

  // The list keeps what is open, because an entry is no longer rendered once it has scrolled out of sight.
  const [opened, setOpened] = useState<Record<string, boolean>>({});
  const isOpen = (entry: Entry) => opened[entry.key] ?? (entry.action !== 'create' || entries.length <= fewEntries);
  return (
    <>
      <div className="toolbar">
        <fieldset className="chips" aria-label="Filter by action">
          {reviewOrder
            .filter((one) => summary[one])
            .map((one) => (
              <button
                key={one}
                type="button"
                aria-pressed={action === one}
                onClick={() => setAction(action === one ? '' : one)}
              >
                <b>{summary[one]}</b> <ActionTag action={one} wording={wording} />
              </button>
            ))}
        </fieldset>
        <SearchBox label="Search objects" />
      </div>
      {wording === 'drift' && entries.length > 0 && (
        <p className="aside">Lines with - are live, and lines with + are declared.</p>
      )}
      {entries.length > 0 ? (
        <LongList label="Changes" items={entries} keyOf={({ key }) => key}>
          {(entry) => (
            <EntryCard
              entry={entry}
              wording={wording}
              isOpen={isOpen(entry)}
              toggle={() => setOpened({ ...opened, [entry.key]: !isOpen(entry) })}
            />
          )}
        </LongList>
      ) : (
        <Empty title={search || action ? 'No object matches the filters' : 'Every object is as declared'} />
      )}
      {changes.some(({ fields }) => fields.some(({ withheld }) => withheld)) && (
        <p className="aside">{withheldValuesNote}</p>
      )}
    </>
  );
}
