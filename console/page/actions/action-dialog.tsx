// Every action asks first, in a dialog that shows the command that does the same.
import { useMutation } from '@tanstack/react-query';
import { type FormEvent, type ReactNode, useContext, useEffect, useId, useRef, useState } from 'react';
import { useLocation } from 'wouter';
import type { Operation } from '../../../shared/model/operation.ts';
import { operationAddress } from '../addresses.ts';
import type { CallError } from '../calls.ts';
import { Command } from '../parts/command.tsx';
import { Problem, Stale } from '../parts/loaded.tsx';
import { Notice } from '../parts/notice.tsx';
import { queryClient } from '../queries.ts';

type Style = 'primary' | 'danger';

interface ButtonProps {
  label: string;
  style?: Style;
  /** The dialog. It is made anew each time, so that it keeps no earlier answer. */
  children(close: () => void): ReactNode;
}

export function ActionButton({ label, style, children }: ButtonProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" className={style} disabled={useContext(Stale)} onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && children(() => setOpen(false))}
    </>
  );
}

interface DialogProps {
  title: string;
  command: string[];
  confirm: string;
  style?: Style;
  disabled?: boolean;
  /** The view stays as it is. Otherwise the operation's view opens. */
  stays?: boolean;
  run(): Promise<Operation>;
  close(): void;
  children: ReactNode;
}

export function ActionDialog(props: DialogProps) {
  const { title, command, confirm, style = 'primary', disabled, stays, run, close, children } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const isStale = useContext(Stale);
  const [, navigate] = useLocation();
  const { mutate, isPending, error } = useMutation<Operation, CallError>({
    mutationFn: run,
    onSuccess(operation) {
      queryClient.setQueryData(['operation', operation.id], operation);
      dialog.current?.close();
      if (!stays) navigate(operationAddress(operation.id));
    },
    onSettled: () => void queryClient.invalidateQueries(),
  });
  useEffect(() => dialog.current?.showModal(), []);

  function submit(event: FormEvent): void {
    event.preventDefault();
    mutate();
  }
  return (
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      onClose={close}
      onCancel={(event) => isPending && event.preventDefault()}
    >
      <form onSubmit={submit}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <p className="aside">The same from a terminal:</p>
        <Command words={command} />
        {error && <Problem error={error} />}
        {isStale && <Notice tone="warning" title="This cannot be done until the view is current again" role="status" />}
        <div className="buttons">
          <button type="button" disabled={isPending} onClick={() => dialog.current?.close()}>
            Close
          </button>
          <button type="submit" className={style} disabled={disabled || isPending || isStale}>
            {confirm}
          </button>
        </div>
      </form>
    </dialog>
  );
}
