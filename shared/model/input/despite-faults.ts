import { isObject } from '../json.ts';

/** Makes a check across a block's fields run even if one of them is at fault, so that all faults come together. */
export const despiteFaults = { when: ({ value }: { value: unknown }) => isObject(value) };
