import { CircleCheck, CircleX, Clock, Info, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './badge.tsx';

const icons = { good: CircleCheck, bad: CircleX, warning: TriangleAlert, busy: Clock, quiet: Info };

interface Props {
  tone: Tone;
  title: ReactNode;
  /** For a notice that screen readers are to announce. */
  role?: 'alert' | 'status';
  children?: ReactNode;
}

export function Notice({ tone, title, role, children }: Props) {
  const isLive = tone === 'busy' && role === 'status';
  const Icon = isLive ? LoaderCircle : icons[tone];
  return (
    <div className={`notice ${tone}`} role={role}>
      <Icon aria-hidden className={isLive ? 'spinning' : undefined} />
      <div>
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}

/** Stands in for a list that has nothing, and says what to do. */
export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}
