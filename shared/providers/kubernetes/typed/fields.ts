import * as z from 'zod';
import { text } from '../../../model/command.ts';

const word = '[A-Za-z\\d](?:[\\w.-]{0,61}[A-Za-z\\d])?';
const wordRule = 'up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';

export const qualifiedName = z
  .string()
  .regex(
    new RegExp(`^(?:[A-Za-z\\d][A-Za-z\\d.-]{0,252}/)?${word}$`),
    `must be ${wordRule}, after an optional prefix such as example.com/`,
  );

export const labelValue = z.string().regex(new RegExp(`^(?:${word})?$`), `must be ${wordRule}`);

export const labelMap = z.record(qualifiedName, labelValue);

export const metadataMaps = {
  labels: labelMap.optional().describe("The object's labels."),
  annotations: z.record(qualifiedName, text).optional().describe("The object's annotations. Davit adds davit/mark."),
};

/** Terraform writes an empty list or map for whatever is unset, and the server stores neither. */
export function withoutEmpties<Block extends object>(block: Block): Partial<Block> {
  const isEmpty = (value: unknown) =>
    value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
  return Object.fromEntries(Object.entries(block).filter(([, value]) => !isEmpty(value))) as Partial<Block>;
}
