import { closest, distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { layersOf } from './schema-layers.ts';

type Shape = z.core.$ZodShape;

const known = new WeakMap<Shape, Map<string, string>>();

/** Every accepted spelling of the keys of a shape, with the key that it stands for. */
export function spellingsOf(shape: Shape): Map<string, string> {
  let spellings = known.get(shape);
  if (!spellings) {
    const others = Object.entries(shape).flatMap(([key, field]) =>
      [key, ...aliasesOf(field)].flatMap(variants).map((spelling) => [spelling, key] as const),
    );
    // The schema's own keys come last, so that no variant of another key hides one.
    spellings = new Map([...others, ...Object.keys(shape).map((key) => [key, key] as const)]);
    known.set(shape, spellings);
  }
  return spellings;
}

function aliasesOf(field: z.core.$ZodType): string[] {
  return layersOf(field).flatMap((layer) => {
    const aliases = z.globalRegistry.get(layer)?.aliases;
    return Array.isArray(aliases) ? aliases.map(String) : [];
  });
}

/** An acronym is one word, with its plural: `nonResourceURLs` is non, Resource, URLs. */
const word = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+/g;

function variants(name: string): string[] {
  const words = name.match(word) ?? [];
  const lower = words.map((part) => part.toLowerCase());
  const pascal = lower.map(capitalised);
  const camel = [lower[0], ...pascal.slice(1)];
  return [name, capitalised(name), lower.join('_'), pascal.join(''), camel.join('')];
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function unknownKeyMessage(key: string, shape: Shape): string {
  const bare = (text: string) => text.toLowerCase().replace(/[-_]/g, '');
  const candidates = new Map([...spellingsOf(shape)].map(([spelling, own]) => [bare(spelling), own]));
  if (candidates.size === 0) return 'unknown key; none is allowed here';
  const given = bare(key.slice(0, 100));
  const nearest = closest(given, [...candidates.keys()]);
  const suggestion = candidates.get(nearest);
  if (distance(given, nearest) <= Math.max(2, nearest.length / 2)) return `unknown key; did you mean ${suggestion}?`;
  return `unknown key; the nearest is ${suggestion}, and the keys here are ${Object.keys(shape).join(', ')}`;
}
