import { problemsError } from '../model/errors.ts';
import type { Json } from '../model/json.ts';
import { fillPlaceholders, placeholderStart } from '../model/placeholders.ts';

type Substitutions = Record<string, string | string[]>;

/** A group's own placeholders are `connection`, and names with a dot. */
const isGroupPlaceholder = (name: string) => name === 'connection' || name.includes('.');

/** With `forGroup`, the group's own placeholders stay, for the group to fill. */
export function substitute(root: Json, substitutions: Substitutions, forGroup = false): Json {
  const problems = new Set<string>();
  const refuse = (name: string, cause: string) => void problems.add(`Substitutions.${name}: ${cause}`);

  function lookUp(name: string) {
    const value = Object.hasOwn(substitutions, name) ? substitutions[name] : undefined;
    if (value === undefined && !(forGroup && isGroupPlaceholder(name))) {
      problems.add(`Substitutions: has no ${JSON.stringify(name)}, which a placeholder asks for.`);
    }
    // The constructs pass a placeholder through by making its opening a value.
    if (forGroup && value !== placeholderStart && String(value).includes(placeholderStart)) {
      refuse(name, 'holds a placeholder, which the group would fill. Write the placeholder in Properties instead.');
    }
    return value;
  }

  const filled = fillPlaceholders(root, { source: 'Substitutions', lookUp, refuse });
  if (problems.size > 0) throw problemsError([...problems]);
  return filled;
}
