// How far an operation has got, or how it ended.
import type { ReactNode } from 'react';
import { isFinished, type Operation, type Waiting } from '../../../shared/model/operation.ts';
import { Notice } from '../parts/notice.tsx';
import { ObjectName, Text } from '../parts/text.tsx';

const rollbacks = {
  running: 'Davit is rolling back to the last good revision.',
  succeeded: 'Davit rolled back to the last good revision.',
  failed: 'The rollback to the last good revision failed too.',
};

export function Progress({ operation, children }: { operation: Operation; children: ReactNode }) {
  const { action, status, message, waitingOn, error, rollback } = operation;
  const rolling = rollback && <p>{rollbacks[rollback]}</p>;
  return (
    <>
      {error && (
        <Notice tone="bad" title={`Error: ${error.code}`} role="alert">
          <p>
            <Text>{error.message}</Text>
          </p>
          {rolling}
        </Notice>
      )}
      {!isFinished(status) && (
        <Notice tone="busy" title={waitingOn.length > 0 ? 'Waiting for' : <Text>{message}</Text>} role="status">
          <WaitingList waitingOn={waitingOn} />
          {!error && rolling}
          <div className="buttons">{children}</div>
        </Notice>
      )}
      {isFinished(status) && !error && (action !== 'plan' || status === 'cancelled') && (
        <Notice tone={status === 'succeeded' ? 'good' : 'warning'} title={<Text>{message}</Text>} role="status" />
      )}
    </>
  );
}

export function WaitingList({ waitingOn }: { waitingOn: Waiting[] }) {
  if (waitingOn.length === 0) return null;
  return (
    <ul>
      {waitingOn.map(({ id, reason }) => (
        <li key={id}>
          <ObjectName id={id} />: <Text>{reason}</Text>
        </li>
      ))}
    </ul>
  );
}

export function Warnings({ warnings }: { warnings: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warning" title={warnings.length === 1 ? 'Warning' : 'Warnings'}>
      <ul>
        {warnings.map((warning) => (
          <li key={warning}>
            <Text>{warning}</Text>
          </li>
        ))}
      </ul>
    </Notice>
  );
}
