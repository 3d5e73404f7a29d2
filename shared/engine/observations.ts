import type { Absent, Present } from '../model/resource-type.ts';
import type { Session } from './session.ts';

/** Surveys these objects where the type can, and gives a look-up that observes the others singly. */
export async function observeAll(session: Session, ids: string[]): Promise<(id: string) => Promise<Absent | Present>> {
  const client = await session.client();
  const surveyed = await session.type.survey?.(client, ids);
  return async (id) => surveyed?.get(id) ?? session.type.observe(client, id);
}
