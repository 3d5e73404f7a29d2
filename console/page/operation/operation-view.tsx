import { describeCounts, duration, revisionCell, subjectOf } from '../../../shared/display/operations.ts';
import { splitOperationId } from '../../../shared/model/names.ts';
import { isFinished, type Operation } from '../../../shared/model/operation.ts';
import { CancelButton } from '../actions/operation-actions.tsx';
import { ChangeList } from '../changes/change-list.tsx';
import { useObjectChanges } from '../changes/object-changes.ts';
import { Badge } from '../parts/badge.tsx';
import { Heading, trailTo } from '../parts/heading.tsx';
import { Loaded } from '../parts/loaded.tsx';
import { Caller, Facts, OperationLink, Text } from '../parts/text.tsx';
import { ExactTime, Time } from '../parts/time.tsx';
import { useOperation } from '../queries.ts';
import { Hooks, Notes, OptionChanges } from './extras.tsx';
import { Progress, Warnings } from './progress.tsx';
import { Review } from './review.tsx';
import { Rollout } from './rollout.tsx';

const titleOf = (operation: Operation) =>
  operation.planOf === 'delete' ? `Plan to delete ${operation.resource}` : subjectOf(operation, operation.resource);

export function OperationView({ id }: { id: string }) {
  const reading = useOperation(id);
  const { data, error } = reading;
  const resource = splitOperationId(id)?.resource;
  return (
    <>
      <Heading title={data ? titleOf(data) : 'Operation'} trail={resource ? trailTo(resource) : []}>
        {data && !error && <Badge state={data.status} />}
      </Heading>
      <Loaded reading={reading} what="the operation">
        {(operation) => <Details operation={operation} />}
      </Loaded>
    </>
  );
}

function Details({ operation }: { operation: Operation }) {
  const { action, status, caller, createdAt, deadline, finishedAt, approvedPlan, revision, revisionMessage } =
    operation;
  const objectChanges = useObjectChanges(operation);
  return (
    <>
      <Facts
        facts={{
          Started: <ExactTime at={createdAt} />,
          Took: finishedAt && duration(operation),
          'Times out': !finishedAt && <Time at={deadline} />,
          Caller: <Caller caller={caller} />,
          Revision: revision && revisionCell(operation),
          'Held to': approvedPlan && <OperationLink id={approvedPlan}>a reviewed plan</OperationLink>,
          Changes: describeCounts(operation),
          Message: revisionMessage && <Text>{revisionMessage}</Text>,
        }}
      />
      <Progress operation={operation}>{!isFinished(status) && <CancelButton operation={operation} />}</Progress>
      <Warnings warnings={operation.warnings} />
      {action === 'plan' && objectChanges.data && <Review plan={operation} changes={objectChanges.data.changes} />}
      {operation.ofGroup && <Rollout operation={operation} />}
      <OptionChanges operation={operation} />
      <Loaded reading={objectChanges} what="the members' changes">
        {({ changes, members }) => (
          <>
            {members.map((member) => (
              <OptionChanges key={member.id} operation={member} isMember />
            ))}
            <Hooks operations={[operation, ...members]} />
            {changes.length > 0 && (
              <>
                <h2>{action === 'refresh' ? 'Drift' : 'Changes'}</h2>
                <ChangeList changes={changes} wording={action === 'refresh' ? 'drift' : 'plan'} />
              </>
            )}
          </>
        )}
      </Loaded>
      <Notes operation={operation} />
    </>
  );
}
