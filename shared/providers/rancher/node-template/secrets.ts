import { isObject, type JsonObject } from '../../../model/json.ts';
import { masked } from '../../../model/operation.ts';
import type { Fields } from '../drivers/field.ts';
import { driverIn, drivers } from '../drivers/table.ts';
import { textOf } from '../drivers/values.ts';
import { commonFields } from './common-fields.ts';

export function mask(properties: JsonObject): JsonObject {
  const within = (values: JsonObject, fields: Fields) =>
    Object.fromEntries(
      Object.entries(values).map(([key, value]) => [key, fields[key]?.secret && value ? masked : value]),
    );
  const { driver, block } = driverIn(properties);
  return { ...within(properties, commonFields), [driver.block]: within(block, driver.fields) };
}

/** The secret values in a request, or in a template as Rancher returns it. */
export function secretsIn(template: JsonObject): string[] {
  const within = (values: unknown, fields: Fields) =>
    Object.entries(fields).flatMap(([key, { secret, wire }]) =>
      secret && isObject(values) ? textOf(values[wire ?? key]) || [] : [],
    );
  return [...within(template, commonFields), ...drivers.flatMap(({ wire, fields }) => within(template[wire], fields))];
}
