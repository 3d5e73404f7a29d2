import { useSyncExternalStore } from 'react';

function everySecond(onTick: () => void): () => void {
  const timer = setInterval(onTick, 1000);
  return () => clearInterval(timer);
}

/** A value that depends on the time. The component renders again only when that value changes. */
export function useClock<Value extends string | boolean>(valueAt: (now: number) => Value): Value {
  return useSyncExternalStore(everySecond, () => valueAt(Date.now()));
}

const relative = new Intl.RelativeTimeFormat('en');
const units = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

function inWords(seconds: number): string {
  const [unit, size] = units.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  // The server's clock may be a few seconds ahead.
  if (!unit || !size) return seconds > 10 ? 'in under a minute' : 'just now';
  // Cut short, a suspension for two hours would at once be said to end in one.
  return relative.format((seconds > 0 ? Math.round : Math.trunc)(seconds / size), unit);
}

/** Such as "5 minutes ago". */
export function Time({ at }: { at: string }) {
  const words = useClock((now) => inWords((Date.parse(at) - now) / 1000));
  return (
    <time dateTime={at} title={new Date(at).toString()}>
      {words}
    </time>
  );
}

const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export function ExactTime({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {dateAndTime.format(new Date(at))}
    </time>
  );
}
