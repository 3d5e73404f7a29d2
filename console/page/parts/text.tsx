// Users' text. React keeps markup inert, and `printable` shows the characters that would hide or reorder text.
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { objectName } from '../../../shared/display/kubectl-names.ts';
import { shortCaller } from '../../../shared/display/operations.ts';
import { printable, printableLines } from '../../../shared/display/printable.ts';
import { operationAddress } from '../addresses.ts';

export function Text({ children }: { children: string | null | undefined }) {
  return <span className="text">{printableLines(children ?? '').join('\n')}</span>;
}

/** A reason in two lines at most. Its object's group and namespace would fill those, so only the tooltip has them. */
export function Reason({ reason }: { reason: string }) {
  return (
    <small className="clamped" title={printable(reason)}>
      {printable(reason.replace(/^[^\s/]+\/(\w+)\/[^\s/]+\/(?=\S+: )/, '$1 '))}
    </small>
  );
}

export function ObjectName({ id }: { id: string }) {
  return <code title={printable(id)}>{objectName(id)}</code>;
}

export function Caller({ caller }: { caller: string | null }) {
  return <span title={printable(caller ?? '')}>{printable(shortCaller(caller))}</span>;
}

export function OperationLink({ id, children }: { id: string; children: ReactNode }) {
  return <Link href={operationAddress(id)}>{children}</Link>;
}

/** A fact without a value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
