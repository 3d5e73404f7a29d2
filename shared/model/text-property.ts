import * as z from 'zod';
import { referenceProblem, strayReferenceProblem } from './secret-reference.ts';

const textWithout = (problemOf: (value: string) => string | undefined) =>
  z.string().refine((value) => !problemOf(value), { error: ({ input }) => problemOf(String(input)) });

/** A string property. */
export const text = textWithout(strayReferenceProblem);

/** A string property whose references are resolved. */
export const referringText = textWithout(referenceProblem);
