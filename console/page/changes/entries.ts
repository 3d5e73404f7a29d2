// The entries of a plan, in the order in which to review them.
import { findRepeated, isCovered } from '../../../shared/display/repeated-changes.ts';
import type { Change, ChangeAction, FieldChange } from '../../../shared/model/operation.ts';

/** `member` is set for an object in a group's operation. */
export type ObjectChange = Change & { member?: string };

export interface Entry {
  key: string;
  action: ChangeAction;
  /** One object, or several on which the same fields change in the same way. */
  objects: [ObjectChange, ...ObjectChange[]];
  fields: FieldChange[];
}

/** What destroys comes first. */
export const reviewOrder: ChangeAction[] = ['delete', 'replace', 'release', 'adopt', 'update', 'create', 'unchanged'];

export const destroys = ({ action }: Change): boolean => action === 'delete' || action === 'replace';

/** With `folding`, a change that many objects have in common is one entry, at the end. A replacement keeps its own. */
export function entriesOf(changes: ObjectChange[], folding: boolean): Entry[] {
  const { repeated, ownFields } = findRepeated(changes.filter((change) => folding && !destroys(change)));
  const rank = ({ action, dataLoss }: Change) => (dataLoss ? -1 : reviewOrder.indexOf(action));
  const own = changes
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((change): Entry[] => {
      const fields = ownFields(change);
      const key = `${change.member} ${change.id}`;
      return isCovered(change, fields) ? [] : [{ key, action: change.action, objects: [change], fields }];
    });
  const common = repeated.map(
    ({ objects, fields }, index): Entry => ({
      key: String(index),
      action: 'update',
      objects: objects as Entry['objects'],
      fields,
    }),
  );
  return [...own, ...common];
}
