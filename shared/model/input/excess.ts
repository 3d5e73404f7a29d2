import { limits } from '../limits.ts';
import { tooMany } from './room.ts';
import { tooDeep } from './text-problem.ts';

/** Why a value is too much for a schema to check, if it is. An event's detail and a stack's properties arrive parsed. */
export function excessOf(root: unknown): string | undefined {
  let spare: number = limits.checkedValues;

  function visit(value: unknown, level: number): string | undefined {
    if (typeof value !== 'object' || value === null) return undefined;
    if (level > limits.nesting) return `is ${tooDeep}`;
    spare -= Array.isArray(value) ? value.length : 2 * Object.keys(value).length;
    if (spare < 0) return tooMany.checkedValues;
    for (const item of Object.values(value)) {
      const excess = visit(item, level + 1);
      if (excess) return excess;
    }
    return undefined;
  }
  return visit(root, 1);
}
