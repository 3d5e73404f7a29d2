import { type Json, stringifyJson } from '../json.ts';
import { placeholderStart } from '../placeholders.ts';
import { readDocuments } from './documents.ts';

/** A YAML text with its placeholders filled. The text is parsed first, so that a value cannot add keys to it. */
export function filledText(text: string, source: string, fill: (value: Json) => Json): string {
  if (!text.includes(placeholderStart)) return text;
  const documents = readDocuments(text, source).map(({ value }) => value);
  return (fill(documents) as Json[]).map((document) => stringifyJson(document)).join('\n');
}
