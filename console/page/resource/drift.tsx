import type { StoredResource } from '../../../shared/client/index.ts';
import type { Operation } from '../../../shared/model/operation.ts';
import { ChangeList } from '../changes/change-list.tsx';
import { useObjectChanges } from '../changes/object-changes.ts';
import { Loaded } from '../parts/loaded.tsx';
import { Empty } from '../parts/notice.tsx';
import { OperationLink } from '../parts/text.tsx';
import { Time } from '../parts/time.tsx';
import { useOperation } from '../queries.ts';

export function Drift({ resource: { drift } }: { resource: StoredResource }) {
  const reading = useOperation(drift?.objects ? drift.operation : undefined);
  if (!drift) {
    return (
      <Empty title="Not checked since the last apply">
        <p>Choose Refresh to compare the live objects with what is declared.</p>
      </Empty>
    );
  }
  const checked = (
    <p>
      <OperationLink id={drift.operation}>The last check</OperationLink> was <Time at={drift.checkedAt} />. Choose
      Refresh to check now.
    </p>
  );
  if (drift.objects === 0) return <Empty title="No drift">{checked}</Empty>;
  return (
    <>
      {checked}
      <Loaded reading={reading} what="the drift">
        {(refresh) => <Findings refresh={refresh} />}
      </Loaded>
    </>
  );
}

function Findings({ refresh }: { refresh: Operation }) {
  return (
    <Loaded reading={useObjectChanges(refresh)} what="the members' drift">
      {({ changes }) => <ChangeList changes={changes} wording="drift" />}
    </Loaded>
  );
}
