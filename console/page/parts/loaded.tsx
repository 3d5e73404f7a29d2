// The states that every reading can be in: loading, refused, disconnected and out of date.
import { LoaderCircle } from 'lucide-react';
import { createContext, type ReactNode, useContext } from 'react';
import type { CallError } from '../calls.ts';
import type { Reading } from '../queries.ts';
import { Notice } from './notice.tsx';
import { Text } from './text.tsx';
import { ExactTime, useClock } from './time.tsx';

const explanations: Partial<Record<CallError['code'], [title: string, advice?: string]>> = {
  SignedOut: [
    'This browser is not signed in',
    'A sign-in address works once, and a sign-in ends when the console stops. Run "davit console" for a new address.',
  ],
  ConsoleStopped: ['The console has stopped', 'Run "davit console" again, and open the address that it prints.'],
  NetworkFailure: ['The Davit server cannot be reached'],
  AccessDenied: ['Your credentials do not allow this', 'Ask for a grant, or start the console with other credentials.'],
  InvalidCredentials: ['Your credentials were refused', 'Renew them. If that does not help, start the console again.'],
  NotFound: ['Not found'],
};

export function Problem({ error, children }: { error: CallError; children?: ReactNode }) {
  const [title, advice] = explanations[error.code] ?? [`Refused: ${error.code}`];
  return (
    <Notice tone="bad" title={title} role="alert">
      {[error.message, advice].map(
        (text) =>
          text && (
            <p key={text}>
              <Text>{text}</Text>
            </p>
          ),
      )}
      {children}
    </Notice>
  );
}

/** Whether the surrounding data is out of date. Actions are not offered on such data. */
export const Stale = createContext(false);

/** How late a reading may be before its data counts as out of date. */
const graceMs = 10_000;

interface Props<Data> {
  reading: Reading<Data>;
  /** What is loading, such as "the resources". */
  what: string;
  children(data: Data): ReactNode;
}

export function Loaded<Data>({ reading, what, children }: Props<Data>) {
  const { data, error, readAt, interval } = reading;
  const isLate = useClock((now) => interval !== false && now - readAt > interval + graceMs);
  const isInStale = useContext(Stale);
  if (data === undefined) {
    if (error) return <Problem error={error} />;
    return (
      <p className="loading" role="status">
        <LoaderCircle aria-hidden className="spinning" /> Loading {what}…
      </p>
    );
  }
  const isStale = !isInStale && (error !== null || isLate);
  const age = (
    <p>
      What is shown below is out of date. It was read at <ExactTime at={new Date(readAt).toISOString()} />, and the
      console keeps trying.
    </p>
  );
  return (
    <>
      <div className="pinned">
        {isStale && error && <Problem error={error}>{age}</Problem>}
        {isStale && !error && (
          <Notice tone="warning" title="Waiting for the server" role="status">
            {age}
          </Notice>
        )}
      </div>
      <div className={isStale ? 'stale' : undefined}>
        <Stale value={isInStale || isStale}>{children(data)}</Stale>
      </div>
    </>
  );
}
