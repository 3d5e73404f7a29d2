// The actions that change a target. Each only makes a plan, which is applied from the plan's own view.
import { useState } from 'react';
import type { StoredResource } from '../../../shared/client/index.ts';
import { printable } from '../../../shared/display/printable.ts';
import { clip } from '../../../shared/model/errors.ts';
import { call } from '../calls.ts';
import { useRevisions } from '../queries.ts';
import { ActionDialog } from './action-dialog.tsx';
import { useCheckbox, useTextInput } from './inputs.tsx';

interface Props {
  resource: StoredResource;
  close(): void;
}

const confirm = 'Show the plan';

function usePlanning(name: string) {
  const message = useTextInput('Message, for the history', '--message');
  const allowDataLoss = useCheckbox('Allow deleting objects that hold data', '--allow-data-loss');
  return {
    input: { name, message: message.value, allowDataLoss: allowDataLoss.value },
    words: [...allowDataLoss.words, ...message.words],
    elements: (
      <>
        {message.element}
        {allowDataLoss.element}
      </>
    ),
  };
}

export function ReapplyDialog({ resource: { name, revision }, close }: Props) {
  const { input, words, elements } = usePlanning(name);
  const command = ['davit', 'plan', name, ...words];
  return (
    <ActionDialog title={`Apply ${name} again`} {...{ command, confirm, close }} run={() => call('plan', input)}>
      <p>
        This applies revision {revision} again, which undoes drift and finishes a failed apply. You see the plan first.
      </p>
      {elements}
    </ActionDialog>
  );
}

/** Without `to`, the last good revision before the current one is chosen. */
export function RollbackDialog({ resource: { name, revision: current }, close, to: given }: Props & { to?: number }) {
  const { data, error } = useRevisions(name);
  const earlier = data?.filter(({ revision }) => revision !== current) ?? [];
  const [chosen, choose] = useState(given);
  const to = chosen ?? (earlier.find(({ status }) => status === 'succeeded') ?? earlier[0])?.revision ?? 0;
  const { input, words, elements } = usePlanning(name);
  return (
    <ActionDialog
      title={`Roll ${name} back`}
      command={['davit', 'plan', name, '--to', to ? String(to) : 'REVISION', ...words]}
      disabled={!to}
      run={() => call('planRollback', { ...input, to })}
      {...{ confirm, close }}
    >
      <p>This restores an earlier revision's properties, as a new revision. You see the plan first.</p>
      {to ? (
        <label className="input">
          Revision
          <select value={to} onChange={({ target }) => choose(Number(target.value))}>
            {earlier.map(({ revision, status, message }) => (
              <option key={revision} value={revision}>
                {revision}, {status}
                {message && `: ${printable(clip(message, 60))}`}
              </option>
            ))}
          </select>
        </label>
      ) : (
        <p role="status">
          {data ? 'No earlier revision is kept.' : printable(error?.message ?? 'Loading the revisions…')}
        </p>
      )}
      {to > 0 && elements}
    </ActionDialog>
  );
}

export function DeleteDialog({ resource: { name, objects, members }, close }: Props) {
  const { input, words, elements } = usePlanning(name);
  const retain = useCheckbox('Only let go of the objects, and leave them running', '--retain');
  const mayHaveAdopted = members !== undefined || objects.some(({ origin }) => origin === 'adopted');
  const adopted = useCheckbox(
    'Also delete the objects that were adopted from outside Davit',
    '--delete-adopted',
    mayHaveAdopted && !retain.value,
  );
  return (
    <ActionDialog
      title={`Delete ${name}`}
      command={['davit', 'plan', name, '--delete', ...retain.words, ...adopted.words, ...words]}
      run={() => call('planDelete', { ...input, retain: retain.value, deleteAdopted: adopted.value })}
      {...{ confirm, close }}
    >
      <p>This deletes the resource, its revisions and its objects. You see the plan first.</p>
      {elements}
      {retain.element}
      {adopted.element}
    </ActionDialog>
  );
}
