import { DavitError } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Rancher } from '../api/rancher.ts';
import { markOn, type Template, templatePath } from './look-up.ts';

/**
 * Deletes the duplicates of a template that was just created. Rancher creates a template for every POST, even one that
 * a proxy repeats. Nobody can have cloned a template this new, so any other with its mark is a duplicate.
 */
export async function deleteDuplicatesOfNew(rancher: Rancher, template: Template, mark: string): Promise<void> {
  try {
    await deleteDuplicates(rancher, template, mark, () => true);
  } catch (error) {
    // A failure here is ignored, so that the result of the successful create is not lost. The delete looks for
    // duplicates again.
    if (!(error instanceof DavitError)) throw error;
  }
}

/** A repeated request cannot arrive later than this. */
const lateCopyMs = 120_000;

/**
 * Deletes duplicates that appeared only after the create. A person's clone has the mark too, and is kept: it is newer
 * by more than `lateCopyMs`, or newer and named differently.
 */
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
