// The kept revisions, and the diff of any two.
import { useMemo } from 'react';
import { Link } from 'wouter';
import type { RevisionDiff, RevisionSummary, StoredResource } from '../../../shared/client/index.ts';
import { revisionCell } from '../../../shared/display/operations.ts';
import { readableChanges } from '../../../shared/display/readable-manifests.ts';
import { ActionButton } from '../actions/action-dialog.tsx';
import { RollbackDialog } from '../actions/plan-dialogs.tsx';
import { resourceAddress, useParameter } from '../addresses.ts';
import { ChangeList } from '../changes/change-list.tsx';
import { Warnings } from '../operation/progress.tsx';
import { Badge } from '../parts/badge.tsx';
import { Loaded } from '../parts/loaded.tsx';
import { LongTable } from '../parts/long-list.tsx';
import { Empty } from '../parts/notice.tsx';
import { Caller, Text } from '../parts/text.tsx';
import { ExactTime } from '../parts/time.tsx';
import { useDiff, useRevisions } from '../queries.ts';

export function Revisions({ resource }: { resource: StoredResource }) {
  return (
    <Loaded reading={useRevisions(resource.name)} what="the revisions">
      {(revisions) =>
        revisions.length === 0 ? (
          <Empty title="No revisions. The first one is made once a plan has passed." />
        ) : (
          <>
            <LongTable
              label="Revisions"
              items={revisions}
              keyOf={({ revision }) => String(revision)}
              columns={[
                ['Revision', 'slim'],
                ['Status', 'slim'],
                ['Message'],
                ['Caller and time', 'large'],
                ['Action', 'slim'],
              ]}
            >
              {(revision) => <Row resource={resource} summary={revision} />}
            </LongTable>
            {revisions.length > 1 && (
              <Comparison name={resource.name} numbers={revisions.map(({ revision }) => revision)} />
            )}
          </>
        )
      }
    </Loaded>
  );
}

function Row({ resource, summary }: { resource: StoredResource; summary: RevisionSummary }) {
  const { revision, status, message, caller, createdAt } = summary;
  return (
    <tr>
      <th scope="row">
        <Link href={resourceAddress(resource.name, 'declaration', { revision: String(revision) })}>
          {revisionCell(summary)}
        </Link>
      </th>
      <td>
        <Badge state={status} />
      </td>
      <td>
        <Text>{message}</Text>
      </td>
      <td>
        <Caller caller={caller} />
        <small>
          <ExactTime at={createdAt} />
        </small>
      </td>
      <td>
        {revision === resource.revision && <span className="aside">current</span>}
        {revision !== resource.revision && !resource.group && (
          <ActionButton label="Restore">
            {(close) => <RollbackDialog resource={resource} to={revision} close={close} />}
          </ActionButton>
        )}
      </td>
    </tr>
  );
}

/** `numbers` has the newest first. By default, the last two are compared. */
function Comparison({ name, numbers }: { name: string; numbers: number[] }) {
  const [[givenFrom, setFrom], [givenTo, setTo]] = [useParameter('from'), useParameter('to')];
  const [from, to] = [Number(givenFrom || numbers[1]), Number(givenTo || numbers[0])];
  const choice = (label: string, value: number, set: (value: string) => void) => (
    <label className="choice">
      {label}
      <select value={value} onChange={({ target }) => set(target.value)}>
        {numbers.map((number) => (
          <option key={number}>{number}</option>
        ))}
      </select>
    </label>
  );
  return (
    <>
      <div className="toolbar">
        <h2>Compare</h2>
        {choice('From revision', from, setFrom)}
        {choice('To revision', to, setTo)}
      </div>
      <Loaded reading={useDiff(name, from, to)} what="the differences">
        {(diff) => <Differences diff={diff} />}
      </Loaded>
    </>
  );
}

function Differences({ diff }: { diff: RevisionDiff }) {
  const changes = useMemo(() => readableChanges(diff), [diff]);
  if (changes.length === 0) return <Empty title="These revisions declare the same" />;
  return (
    <>
      <Warnings warnings={diff.warnings} />
      <ChangeList changes={changes} />
    </>
  );
}
