import * as z from 'zod';
import { referringText, text } from '../../../model/command.ts';
import { despiteProblems } from '../../../model/input/problems.ts';
import { either } from '../../../model/input/wording.ts';
import { masked } from '../../../model/operation.ts';
import type { Field } from '../drivers/field.ts';
import type { Driver } from '../drivers/table.ts';

export const secretText = referringText.refine(
  (value) => value !== masked,
  `is ${masked}, which only stands in for a secret where one is shown. Put the value in its place.`,
);

export const textMap = z.record(text.min(1), text);

export function oneOf(choices: string[]) {
  const allowed = ['', ...choices].map((choice) => choice.toLowerCase());
  return z.string().refine((value) => allowed.includes(value.toLowerCase()), `must be ${either(choices)}`);
}

function valueSchema({ kind, secret, choices, serverDefault }: Field): z.ZodType {
  if (kind === 'flag') return z.boolean();
  if (kind === 'list') return z.array(text);
  if (kind === 'commas') return z.union([text, z.array(text)]);
  if (kind === 'pairs') return textMap;
  if (choices) return oneOf(choices);
  if (secret) return secretText;
  return /^\d+$/.test(String(serverDefault)) ? z.union([text, z.int().min(0)]) : text;
}

function describe({ wire, secret, choices, preset, serverDefault, inCredential, required }: Field): string {
  const fallback = required ? undefined : (preset ?? serverDefault);
  const notes = [
    wire === null && 'Accepted as in Terraform, but never sent: use sshKeyContents.',
    secret && (secret === 'password' ? 'Sensitive, and never returned by Rancher.' : 'Sensitive.'),
    choices && `One of ${either(choices)}.`,
    inCredential && (required ? 'Required without a cloud credential.' : 'A cloud credential can hold it.'),
    fallback && `Default: ${fallback}.`,
  ];
  return notes.filter(Boolean).join(' ');
}

function fieldSchema(field: Field): z.ZodType {
  const value = valueSchema(field);
  const description = describe(field);
  return (field.required && !field.inCredential ? value : value.optional()).meta({
    ...(description && { description }),
    ...(field.wire && field.kind !== 'pairs' && { aliases: [field.wire] }),
  });
}

export function blockSchema({ fields, block, wire }: Driver): z.ZodType {
  const entries = Object.entries(fields);
  return z
    .strictObject(Object.fromEntries(entries.map(([key, field]) => [key, fieldSchema(field)])))
    .superRefine((given, context) => {
      const isSet = (key: string) => Boolean(given[key]) && given[key] !== '0';
      for (const [key, { succeeds }] of entries) {
        if (!succeeds) continue;
        const problem = (message: string) => context.addIssue({ code: 'custom', path: [key], message });
        const older = succeeds.filter(isSet);
        if (isSet(key) && older.length > 0) problem(`cannot be given with ${either(older)}`);
        if (!isSet(key) && older[0] !== succeeds[0]) problem(`is required without ${succeeds[0]}`);
      }
    }, despiteProblems)
    .optional()
    .meta(wire === block ? {} : { aliases: [wire] });
}
