// What a person needs in order to decide on a plan, and the button that applies it.
import { describeConsent } from '../../../shared/display/consent.ts';
import { applyingCommand, approximateNote, hasChanges } from '../../../shared/display/operations.ts';
import type { Operation } from '../../../shared/model/operation.ts';
import { ApplyButton } from '../actions/operation-actions.tsx';
import { Dangers } from '../changes/dangers.tsx';
import type { ObjectChange } from '../changes/entries.ts';
import { Command } from '../parts/command.tsx';
import { Notice } from '../parts/notice.tsx';
import { OperationLink } from '../parts/text.tsx';
import { Time, useClock } from '../parts/time.tsx';

interface Props {
  plan: Operation;
  changes: ObjectChange[];
}

export function Review({ plan, changes }: Props) {
  const consent = describeConsent(plan.consent);
  return (
    <>
      <Dangers changes={changes} />
      {consent.length > 0 && (
        <Notice tone="warning" title="This plan is allowed to">
          <ul>
            {consent.map((line) => (
              <li key={line}>{line}</li>
            ))}
          </ul>
        </Notice>
      )}
      {plan.status === 'succeeded' && <Decision plan={plan} changes={changes} />}
    </>
  );
}

function Decision({ plan, changes }: Props) {
  const { appliedBy, approximate, expiresAt = '', resource } = plan;
  const command = applyingCommand(plan);
  const hasExpired = useClock((now) => now >= Date.parse(expiresAt));
  if (appliedBy) {
    return (
      <Notice tone="quiet" title="This plan has been used">
        <p>
          <OperationLink id={appliedBy}>See the operation that applied it</OperationLink>.
        </p>
      </Notice>
    );
  }
  if (approximate) return <Notice tone="warning" title={`${approximateNote} It cannot be applied from here.`} />;
  if (!command) return <Notice tone="quiet" title="This plan is only a preview, and cannot be applied" />;
  if (plan.changes.length < Object.values(plan.summary).reduce((sum, amount) => sum + amount, 0)) {
    return (
      <Notice tone="warning" title="This plan is too large to show every object, so it cannot be applied from here" />
    );
  }
  if (hasExpired) return <Notice tone="quiet" title="This plan has expired. Plan again." />;
  if (resource.includes(':'))
    return <Notice tone="quiet" title="This is part of a group's plan, and is applied with that" />;
  return (
    <section className="panel decision" aria-label="Decision">
      <p>
        <strong>{hasChanges(plan) ? 'Nothing has been changed yet.' : 'This plan changes nothing.'}</strong> It expires{' '}
        <Time at={expiresAt} />.
      </p>
      <ApplyButton plan={plan} changes={changes} command={command} />
      <Command words={command} />
    </section>
  );
}
