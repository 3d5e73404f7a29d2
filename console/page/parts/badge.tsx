import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CirclePause,
  CircleX,
  Clock,
  Equal,
  GitCompareArrows,
  LoaderCircle,
  type LucideIcon,
  Pencil,
  Trash2,
  TriangleAlert,
} from 'lucide-react';

export type Tone = 'good' | 'bad' | 'warning' | 'busy' | 'quiet';

/** A state has a word and a shape as well as a colour. */
const looks = {
  healthy: ['good', CircleCheck],
  ready: ['good', CircleCheck],
  applied: ['good', CircleCheck],
  succeeded: ['good', CircleCheck],
  degraded: ['bad', TriangleAlert],
  failed: ['bad', CircleX],
  unknown: ['warning', CircleHelp],
  drifted: ['warning', GitCompareArrows],
  suspended: ['warning', CirclePause],
  cancelled: ['warning', Ban],
  progressing: ['busy', Clock],
  running: ['busy', LoaderCircle],
  applying: ['busy', LoaderCircle],
  importing: ['busy', LoaderCircle],
  deleting: ['busy', LoaderCircle],
  pending: ['quiet', CircleDashed],
  skipped: ['quiet', Ban],
  // What a plan does to a group's member.
  unchanged: ['quiet', Equal],
  changing: ['warning', Pencil],
  destructive: ['bad', Trash2],
} satisfies Record<string, [Tone, LucideIcon]>;

export type State = keyof typeof looks;

export const toneOf = (state: State): Tone => looks[state][0];

export function Badge({ state, label = state }: { state: State; label?: string }) {
  const [tone, Icon] = looks[state];
  return (
    <span className={`badge ${tone}`}>
      <Icon aria-hidden className={Icon === LoaderCircle ? 'spinning' : undefined} />
      {label}
    </span>
  );
}
