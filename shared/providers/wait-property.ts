import * as z from 'zod';
import type { Options } from '../model/options.ts';

export const waitProperty = { wait: z.boolean().optional().describe('Sets the option of the same name.') };

export function waitOption({ wait }: { wait?: boolean }): Options {
  return wait === undefined ? {} : { wait };
}
