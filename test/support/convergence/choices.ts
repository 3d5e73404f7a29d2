import { createHash } from 'node:crypto';
import { seed } from '../faults/random.ts';

/**
 * The choices that make up one declaration. Each has a name, so that two declarations of a pair differ in some choices
 * and agree in the rest, as the revisions of a real manifest do.
 */
export function choicesFor(pair: string, side: 'before' | 'after') {
  const draw = (...words: string[]) =>
    createHash('sha256')
      .update([seed, pair, ...words].join(' '))
      .digest()
      .readUInt32BE();
  const one = (name: string, ...options) => {
    const differs = draw(name, 'differs') % 3 > 0;
    return options[draw(name, differs ? side : 'both') % options.length];
  };
  return {
    one,
    /** One of the options, or as often none. */
    maybe: (name: string, ...options) => one(name, ...options, ...options.map(() => undefined)),
    /** Any of the items, or undefined in place of an empty list. */
    some(name: string, ...items) {
      const chosen = items.filter((_item, index) => one(`${name} ${index}`, true, false));
      return chosen.length > 0 ? chosen : undefined;
    },
  };
}
