// A stored plan is masked again when it is read, as the option `sensitive` may have been set since it was made.
import type { JsonObject } from '../model/json.ts';
import type { Operation } from '../model/operation.ts';
import { Masker } from '../model/sensitive.ts';
import {
  distinctive,
  maskedFields,
  sensitiveValues,
  valuesInFields,
  withMasks,
} from '../model/sensitive-fields/masking.ts';
import { forAnyItem, rulesNotIn, sensitivePaths, subjectWithId, united } from '../model/sensitive-fields/rules.ts';
import type { OperationRecord } from '../store/records.ts';
import type { Store } from '../store/store.ts';
import { rulesInForce } from './sensitive-rules.ts';

/** How many of a deleted resource's last operations are searched for its rules. */
const searched = 20;

/** A resource's operations outlive it. Its rules are then those that its delete ran with. */
async function storedRules(store: Store, name: string) {
  const { value: resource } = await store.resources.get(name);
  if (resource) return resource.options.sensitive;
  const last = await store.history(name, undefined, searched);
  return united(...last.map(({ value }) => (value?.action === 'delete' ? rulesInForce(value) : undefined)));
}

export async function withTodaysMasks(store: Store, record: OperationRecord, shown: Operation): Promise<Operation> {
  const { changes, hooks, notes } = shown;
  if (!hooks?.length && !changes.some(({ fields, content }) => content || fields.length > 0)) return shown;
  const rules = forAnyItem(rulesNotIn(rulesInForce(record), await storedRules(store, record.resource)));
  const pathsOf = (id: string) => sensitivePaths(subjectWithId(id), rules);
  const withContent = <One extends { id: string; content?: JsonObject }>(one: One): One =>
    one.content ? { ...one, content: withMasks(one.content, subjectWithId(one.id), pathsOf(one.id)) } : one;

  const values = [
    ...[...changes, ...(hooks ?? [])].flatMap(({ id, content }) => sensitiveValues(content, pathsOf(id))),
    ...changes.flatMap(({ id, fields }) => valuesInFields(fields, pathsOf(id))),
  ];
  const masker = new Masker(distinctive(values));
  return {
    ...shown,
    changes: changes.map(withContent).map((change) => ({
      ...change,
      fields: maskedFields(change.fields, subjectWithId(change.id), pathsOf(change.id)),
      unchecked: masker.value(change.unchecked),
    })),
    hooks: hooks?.map(withContent),
    notes: masker.value(notes),
    warnings: masker.value(shown.warnings),
    message: masker.value(shown.message),
    error: shown.error && { ...shown.error, message: masker.text(shown.error.message) },
  };
}
