import { isObject } from '../json.ts';

/** Makes a check across a block's fields run even if one of them is invalid, so that all problems come together. */
export const despiteProblems = { when: ({ value }: { value: unknown }) => isObject(value) };
