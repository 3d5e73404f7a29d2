// What to know of a resource before anything else: what is wrong with it, what is happening to it, and what it is.
import { Link } from 'wouter';
import type { StoredResource } from '../../../shared/client/index.ts';
import { printable } from '../../../shared/display/printable.ts';
import { resourceAddress } from '../addresses.ts';
import { WaitingList, Warnings } from '../operation/progress.tsx';
import { toneOf } from '../parts/badge.tsx';
import { Notice } from '../parts/notice.tsx';
import { Caller, Facts, OperationLink, Text } from '../parts/text.tsx';
import { Time } from '../parts/time.tsx';
import { isBusy } from '../queries.ts';

export function Status({ resource }: { resource: StoredResource }) {
  const { type, chart, connection, revision, updatedAt, operation, stack, group } = resource;
  const app = chart?.appVersion ? ` (app ${chart.appVersion})` : '';
  const changed = <Time at={updatedAt} />;
  return (
    <>
      <Facts
        facts={{
          Type: type,
          Chart: chart && printable(`${chart.name} ${chart.version}${app}`),
          Connection: connection,
          Revision: revision,
          'Last change': operation ? <OperationLink id={operation}>{changed}</OperationLink> : changed,
          'Changed through': group && <Link href={resourceAddress(group)}>the group {group}</Link>,
          Stack: stack && printable(`${stack.id.split('/')[1] ?? stack.id}, as ${stack.logicalId}`),
        }}
      />
      <Troubles resource={resource} />
      <Warnings warnings={resource.warnings} />
    </>
  );
}

function Troubles({ resource }: { resource: StoredResource }) {
  const { status, operation, waitingOn, health, lastError, suspended, deleteUnfinished } = resource;
  // An apply that timed out gives its error as the reason for the health too.
  const reason =
    health.reason && !lastError?.message.includes(health.reason.replace(/ \(and \d+ more\)$/, '')) && health.reason;
  return (
    <>
      {isBusy(resource) && operation && (
        <Notice
          tone="busy"
          title={<OperationLink id={operation}>Davit is {status} it now</OperationLink>}
          role="status"
        >
          <WaitingList waitingOn={waitingOn} />
        </Notice>
      )}
      {lastError && (
        <Notice tone="bad" title={`The last ${lastError.action} failed: ${lastError.code}`}>
          <p>
            <Text>{lastError.message}</Text>
          </p>
          <p>
            <OperationLink id={lastError.operation}>See that operation</OperationLink>, <Time at={lastError.at} />.
          </p>
        </Notice>
      )}
      {reason && !isBusy(resource) && (
        <Notice tone={toneOf(health.state)} title={`Health: ${health.state}`}>
          <p>
            <Text>{reason}</Text>
          </p>
        </Notice>
      )}
      {deleteUnfinished && status !== 'deleting' && (
        <Notice
          tone="bad"
          title="A delete stopped halfway. Delete the resource again, or apply it again to restore it."
        />
      )}
      {suspended && (
        <Notice tone="warning" title="Suspended: Davit writes to none of its objects">
          <p>
            By <Caller caller={suspended.by} />, <Time at={suspended.since} />. It resumes{' '}
            {suspended.until ? <Time at={suspended.until} /> : 'only when asked'}. <Text>{suspended.reason}</Text>
          </p>
        </Notice>
      )}
    </>
  );
}
