import { DavitError } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Rancher } from '../api/rancher.ts';
import { markOn, type Template, templatePath } from './look-up.ts';

/**
 * Rancher makes a template for every POST, also for one that a proxy repeats. Nobody can have cloned a template that is
 * this new, so any other with its mark is a twin.
 */
export async function deleteDuplicatesOfNew(rancher: Rancher, template: Template, mark: string): Promise<void> {
  try {
    await deleteDuplicates(rancher, template, mark, () => true);
  } catch (error) {
    // The create has succeeded, and its answer must not be lost over this. The delete looks again.
    if (!(error instanceof DavitError)) throw error;
  }
}

/** Longer than a copy of a request can be under way. */
const lateCopyMs = 120_000;

/** A twin may have shown, or been made, only later. A person's clone has the mark too, but is younger or has another name. */
export function deleteLateDuplicates(rancher: Rancher, template: Template, mark: string): Promise<void> {
  return deleteDuplicates(rancher, template, mark, ({ createdTS, name }) => {
    const later = Number(createdTS) - Number(template.createdTS);
    return later <= 0 || (later < lateCopyMs && name === template.name);
  });
}

async function deleteDuplicates(
  rancher: Rancher,
  template: Template,
  mark: string,
  isDuplicate: (other: JsonObject) => boolean,
): Promise<void> {
  const duplicates = (await rancher.list('nodetemplates')).filter(
    (other) => other.id !== template.id && markOn(other) === mark && isDuplicate(other),
  );
  for (const { id } of duplicates) {
    const { ok } = await rancher.send('DELETE', templatePath(String(id)));
    rancher.access.warn(`${id}, left by a repeated create, ${ok ? 'is deleted' : 'could not be deleted'}.`);
  }
}
