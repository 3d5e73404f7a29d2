import {
  actionCell,
  applyingCommand,
  describeCounts,
  duration,
  type HistoryItem,
  isUneventful,
  revisionCell,
} from '../../../shared/display/operations.ts';
import { count } from '../../../shared/model/errors.ts';
import { suspends } from '../../../shared/model/operation.ts';
import { useParameter } from '../addresses.ts';
import { Badge } from '../parts/badge.tsx';
import { Loaded } from '../parts/loaded.tsx';
import { LongTable } from '../parts/long-list.tsx';
import { Empty } from '../parts/notice.tsx';
import { Caller, OperationLink, Text } from '../parts/text.tsx';
import { ExactTime } from '../parts/time.tsx';
import { useHistory } from '../queries.ts';

export function History({ name }: { name: string }) {
  return (
    <Loaded reading={useHistory(name)} what="the history">
      {(operations) => <Operations operations={operations} />}
    </Loaded>
  );
}

function Operations({ operations }: { operations: HistoryItem[] }) {
  const [all, setAll] = useParameter('all');
  const checks = operations.filter(isUneventful).length;
  const shown = all ? operations : operations.filter((operation) => !isUneventful(operation));
  return (
    <>
      {checks > 0 && (
        <label className="checkbox toolbar">
          <input type="checkbox" checked={Boolean(all)} onChange={() => setAll(all ? '' : 'true')} />
          Also show {count(checks, 'scheduled check')} that found no drift
        </label>
      )}
      {shown.length === 0 ? (
        <Empty title="No operations in the last 30 days" />
      ) : (
        <LongTable
          label="History"
          items={shown}
          keyOf={({ id }) => id}
          columns={[['Operation', 'medium'], ['Status', 'slim'], ['Result and message'], ['Caller and time', 'large']]}
        >
          {(operation) => <Row operation={operation} />}
        </LongTable>
      )}
    </>
  );
}

function Row({ operation }: { operation: HistoryItem }) {
  const { id, action, status, revision, caller, createdAt, finishedAt, error, message, revisionMessage } = operation;
  return (
    <tr>
      <th scope="row">
        <OperationLink id={id}>{actionCell(operation)}</OperationLink>
        {revision && <small>revision {revisionCell(operation)}</small>}
        {applyingCommand(operation) && <small>not applied</small>}
      </th>
      <td>
        <Badge state={status} />
        {finishedAt && <small>took {duration(operation)}</small>}
      </td>
      <td>
        <span className="clamped">
          <Text>{error?.message ?? (suspends(action) ? message : describeCounts(operation))}</Text>
        </span>
        {revisionMessage && (
          <q>
            <Text>{revisionMessage}</Text>
          </q>
        )}
      </td>
      <td>
        <Caller caller={caller} />
        <small>
          <ExactTime at={createdAt} />
        </small>
      </td>
    </tr>
  );
}
