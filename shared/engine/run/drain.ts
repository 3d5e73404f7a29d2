// The drain before Nodes are removed, and what takes it back.
import type { DrainState } from '../../model/drain.ts';
import { DavitError, isTransient } from '../../model/errors.ts';
import type { Plan } from '../../model/plan.ts';
import type { Progress } from '../../model/progress.ts';
import type { NotYet } from '../../model/remote-object.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { drainingOf, drainOptions } from '../step/drain-options.ts';
import type { Session } from '../step/session.ts';

interface Drained {
  id: string;
  uid: string;
}

/** One pass of the object's drain. Gives undefined once the object can be deleted, or be updated to `desired`. */
export async function drain(
  session: Session,
  { tasks }: Plan,
  object: Drained,
  desired?: unknown,
): Promise<NotYet | undefined> {
  const draining = drainingOf(session);
  if (!draining) return undefined;
  const { id, uid } = object;
  const staying = tasks.flatMap((task) => (task.digest === undefined || task.id === id ? [] : task.id));
  const state = session.operation.drains?.[uid] ?? {};
  async function save(next: DrainState): Promise<void> {
    if (next.cordoned) await recordCordoned(session, object, true);
    await saveState(session, object, next);
  }
  const run = { staying, state, save };
  return draining.drain(await session.client(), { ...drainOptions(session), uid, desired }, run);
}

/** The drain before an update. Afterwards it uncordons the Nodes that stay, which an earlier drain may have cordoned. */
export async function drainForUpdate(
  session: Session,
  plan: Plan,
  object: Drained & Pick<ObjectRecord, 'cordoned'>,
  desired: unknown,
): Promise<NotYet | undefined> {
  const wait = await drain(session, plan, object, desired);
  if (!wait && object.cordoned) await uncordon(session, object);
  return wait;
}

/** For an object that Davit lets go of. No later apply will uncordon its Nodes, and a failure must not hold it back. */
export async function uncordonReleased(session: Session, object: Drained): Promise<void> {
  const left = `${object.uid} may have cordoned Nodes. Run kubectl uncordon on those with the annotation davit/cordoned.`;
  if (session.forgetting) return session.warn(left);
  await uncordon(session, object).catch((error) => {
    if (!(error instanceof DavitError) || error.code === 'Throttling') throw error;
    session.warn(`${left} ${error.message}`);
  });
}

async function uncordon(session: Session, object: Drained): Promise<void> {
  const draining = drainingOf(session);
  if (!draining) return session.warn(`${object.uid} may have cordoned Nodes. With drain: off, Davit leaves them so.`);
  await draining.uncordon(await session.client(), { ...drainOptions(session), uid: object.uid });
  await recordCordoned(session, object, undefined);
  await saveState(session, object, {});
}

/** The task Uncordon, after a failure or a cancel. */
export async function uncordonAll(session: Session, progress: Progress): Promise<Progress> {
  for (const [uid, { id, cordoned }] of Object.entries(session.operation.drains ?? {})) {
    if (!cordoned) continue;
    await uncordon(session, { id, uid }).catch((error) => {
      // The operation's time may be up, so this task has no Wait state. Its machine retries a crash instead.
      if (isTransient(error)) throw new Error('Uncordoning met a transient error.');
      if (!(error instanceof DavitError)) throw error;
      session.warn(error.message);
    });
  }
  return progress;
}

function saveState(session: Session, { id, uid }: Drained, state: DrainState): Promise<void> {
  return session.save(({ drains }) => ({ drains: { ...drains, [uid]: { ...state, id } } }));
}

/** The object's record also says that Nodes are cordoned, so that a later apply uncordons them if this operation cannot. */
async function recordCordoned({ objects }: Session, { id, uid }: Drained, cordoned: true | undefined): Promise<void> {
  const edit = (record?: ObjectRecord) => (record?.uid === uid ? { ...record, cordoned, digest: undefined } : record);
  await objects.change(id, edit);
}
