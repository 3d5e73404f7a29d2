import * as z from 'zod';

/** How CloudFormation's reference to a secret begins. */
export const secretReference = '{{resolve:secretsmanager:';

export const unresolvedReference = `holds a ${secretReference}...}} reference, which is not resolved and would be sent as text. Put the value in its place.`;

/** A string property. */
export const text = z.string().refine((value) => !value.includes(secretReference), unresolvedReference);
