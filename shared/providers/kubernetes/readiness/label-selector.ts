import { isObject, type Json } from '../../../model/json.ts';
import { childOf } from '../fields/paths.ts';

type Requirement = { key: string; operator: string; values?: string[] };

/** A label selector as the `labelSelector` of a list request has it. */
export function selectorText(selector: Json | undefined): string {
  const labels = childOf(selector, 'matchLabels');
  const requirements = (childOf(selector, 'matchExpressions') ?? []) as Requirement[];
  return [
    ...Object.entries(isObject(labels) ? labels : {}).map(([key, value]) => `${key}=${value}`),
    ...requirements.map(({ key, operator, values = [] }) => {
      if (operator === 'Exists') return key;
      return operator === 'DoesNotExist' ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join(',')})`;
    }),
  ].join(',');
}
