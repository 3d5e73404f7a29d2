import { count } from '../../../shared/model/errors.ts';
import type { ResourceSummary } from '../../../shared/model/resource.ts';
import { Badge } from './badge.tsx';
import { Time } from './time.tsx';

export const isGroup = ({ type }: { type: string }): boolean => type === 'davit_group';

/** Such as "3 objects", or for a group "3 members". */
export const countIn = (resource: { type: string }, amount: number): string =>
  count(amount, isGroup(resource) ? 'member' : 'object');

/** The health, whatever else is out of the ordinary, and the age of the health, since Davit watches no cluster. */
export function ResourceState({ resource: { health, status, suspended } }: { resource: ResourceSummary }) {
  return (
    <span className="badges">
      <Badge state={health.state} />
      {status !== 'ready' && status !== 'applied' && <Badge state={status} />}
      {suspended && <Badge state="suspended" />}
      {health.checkedAt && (
        <span className="aside age">
          checked <Time at={health.checkedAt} />
        </span>
      )}
    </span>
  );
}
