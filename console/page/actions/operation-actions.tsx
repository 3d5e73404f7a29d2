import { useState } from 'react';
import { describeCounts } from '../../../shared/display/operations.ts';
import type { Operation } from '../../../shared/model/operation.ts';
import { call } from '../calls.ts';
import { Dangers } from '../changes/dangers.tsx';
import { destroys, type ObjectChange } from '../changes/entries.ts';
import { useResource } from '../queries.ts';
import { ActionButton, ActionDialog } from './action-dialog.tsx';
import { useCheckbox } from './inputs.tsx';

export function CancelButton({ operation: { id, action } }: { operation: Operation }) {
  return (
    <ActionButton label={`Cancel the ${action}`}>
      {(close) => (
        <ActionDialog
          title={`Cancel the ${action}`}
          command={['davit', 'cancel', id]}
          confirm={`Cancel the ${action}`}
          style="danger"
          stays
          run={() => call('cancel', { id })}
          close={close}
        >
          <p>The operation stops at its next safe point. What it has done so far stays, and is not rolled back.</p>
        </ActionDialog>
      )}
    </ActionButton>
  );
}

interface Props {
  plan: Operation;
  changes: ObjectChange[];
  command: string[];
}

export function ApplyButton(props: Props) {
  const isDangerous = props.plan.planOf === 'delete' || props.changes.some(destroys);
  return (
    <ActionButton label="Apply this plan" style={isDangerous ? 'danger' : 'primary'}>
      {(close) => <ApplyDialog {...props} isDangerous={isDangerous} close={close} />}
    </ActionButton>
  );
}

function ApplyDialog({ plan, changes, command, isDangerous, close }: Props & { isDangerous: boolean; close(): void }) {
  const { id, resource: name, planOf } = plan;
  const { suspended, stack } = useResource(name).data ?? {};
  const suspension = useCheckbox('Write even though it is suspended', '--ignore-suspension', Boolean(suspended));
  const force = useCheckbox('Write even though a CloudFormation stack manages it', '--force', Boolean(stack));
  const [typed, setTyped] = useState('');
  const input = { name, plan: id, force: force.value, ignoreSuspension: suspension.value };
  return (
    <ActionDialog
      title={planOf === 'delete' ? `Delete ${name}` : `Apply this plan to ${name}`}
      command={[...command, ...suspension.words, ...force.words]}
      confirm={planOf === 'delete' ? 'Delete' : 'Apply'}
      style={isDangerous ? 'danger' : 'primary'}
      disabled={isDangerous && typed.trim() !== name}
      run={() => call(planOf === 'delete' ? 'delete' : 'apply', input)}
      close={close}
    >
      <p>Davit does exactly what the plan shows, or nothing: {describeCounts(plan) || 'no changes'}.</p>
      <Dangers changes={changes} />
      {isDangerous && (
        <label className="input">
          Type {name} to confirm
          <input
            value={typed}
            autoComplete="off"
            spellCheck={false}
            onChange={({ target }) => setTyped(target.value)}
          />
        </label>
      )}
      {suspension.element}
      {force.element}
    </ActionDialog>
  );
}
