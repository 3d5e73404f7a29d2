import * as z from 'zod';

const Comment = z.string().optional();
const transition = { Comment, Next: z.string() };

/**
 * What the interpreter is known to get right; it silently ignores some of the rest, such as JSONata. A Task takes its
 * state's whole input, which is what lets an execution resume from that input.
 */
const state = z.discriminatedUnion('Type', [
  z.strictObject({
    Type: z.literal('Task'),
    Resource: z.string().startsWith('arn:aws:lambda:'),
    TimeoutSeconds: z.int(),
    ResultPath: z.null().optional(),
    Retry: z.array(z.unknown()).optional(),
    Catch: z.array(z.unknown()).optional(),
    ...transition,
  }),
  z.strictObject({ Type: z.literal('Wait'), SecondsPath: z.string(), ...transition }),
  z.strictObject({ Type: z.literal('Pass'), Result: z.unknown(), ResultPath: z.string().optional(), ...transition }),
  z.strictObject({ Type: z.literal('Choice'), Choices: z.array(z.unknown()), Default: z.string().optional(), Comment }),
  z.strictObject({ Type: z.literal('Succeed'), Comment }),
  z.strictObject({ Type: z.literal('Fail'), Error: z.string().optional(), Cause: z.string().optional(), Comment }),
]);

export const definitionSchema = z.strictObject({ StartAt: z.string(), States: z.record(z.string(), state), Comment });

export type Definition = z.infer<typeof definitionSchema>;
