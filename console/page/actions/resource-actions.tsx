import { useState } from 'react';
import type { StoredResource } from '../../../shared/client/index.ts';
import { call } from '../calls.ts';
import { ActionButton, ActionDialog } from './action-dialog.tsx';
import { useTextInput } from './inputs.tsx';
import { DeleteDialog, ReapplyDialog, RollbackDialog } from './plan-dialogs.tsx';

export function ResourceActions({ resource }: { resource: StoredResource }) {
  const { name, group, revision, suspended } = resource;
  return (
    <div className="buttons">
      <RefreshButton name={name} />
      {/* Only its group writes to a member. */}
      {!group && (
        <>
          {revision && <ReapplyButton resource={resource} />}
          {revision && (
            <ActionButton label="Roll back">
              {(close) => <RollbackDialog resource={resource} close={close} />}
            </ActionButton>
          )}
          <ActionButton label={suspended ? 'Resume' : 'Suspend'}>
            {(close) => <SuspensionDialog resource={resource} close={close} />}
          </ActionButton>
          <ActionButton label="Delete">{(close) => <DeleteDialog resource={resource} close={close} />}</ActionButton>
        </>
      )}
    </div>
  );
}

function ReapplyButton({ resource }: { resource: StoredResource }) {
  return (
    <ActionButton label="Apply again">{(close) => <ReapplyDialog resource={resource} close={close} />}</ActionButton>
  );
}

function RefreshButton({ name }: { name: string }) {
  return (
    <ActionButton label="Refresh">
      {(close) => (
        <ActionDialog
          title={`Refresh ${name}`}
          command={['davit', 'refresh', name]}
          confirm="Refresh"
          run={() => call('refresh', { name })}
          close={close}
        >
          <p>This reads the live objects, and updates health, drift and outputs. It changes no object.</p>
        </ActionDialog>
      )}
    </ActionButton>
  );
}

interface DialogProps {
  name: string;
  close(): void;
}

/** Stays the dialog that was opened. If someone else suspends meanwhile, a press meant to suspend must not resume. */
function SuspensionDialog({ resource: { name, suspended }, close }: { resource: StoredResource; close(): void }) {
  const [resumes] = useState(Boolean(suspended));
  return resumes ? <ResumeDialog name={name} close={close} /> : <SuspendDialog name={name} close={close} />;
}

function SuspendDialog({ name, close }: DialogProps) {
  const reason = useTextInput('Reason, for whoever tries to write', '--reason');
  const duration = useTextInput('Resume by itself after', '--for', '30m or 2h; never if empty');
  return (
    <ActionDialog
      title={`Suspend ${name}`}
      command={['davit', 'suspend', name, ...reason.words, ...duration.words]}
      confirm="Suspend"
      stays
      run={() => call('suspend', { name, reason: reason.value, for: duration.value })}
      close={close}
    >
      <p>This stops every write to the resource, drift corrections included. An operation that is running goes on.</p>
      {reason.element}
      {duration.element}
    </ActionDialog>
  );
}

function ResumeDialog({ name, close }: DialogProps) {
  return (
    <ActionDialog
      title={`Resume ${name}`}
      command={['davit', 'resume', name]}
      confirm="Resume"
      stays
      run={() => call('resume', { name })}
      close={close}
    >
      <p>
        This allows writes again. With <code>drift: correct</code>, the next check undoes whatever is not declared.
      </p>
    </ActionDialog>
  );
}
