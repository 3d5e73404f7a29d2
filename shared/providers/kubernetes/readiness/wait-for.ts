import type { WaitRule } from '../../../model/wait-for.ts';
import type { Identity } from '../object-id.ts';

export function waitRulesFor(identity: Identity, rules: WaitRule[]): WaitRule[] {
  return rules.filter((rule) =>
    (['kind', 'name', 'namespace'] as const).every((part) => (rule[part] ?? identity[part]) === identity[part]),
  );
}
