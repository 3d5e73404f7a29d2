import * as z from 'zod';
import { readPath, type Step, unquoted } from './json-path.ts';
import { objectSelector } from './object-selector.ts';

/** What `for` or `failOn` asks of an object. */
export type WaitCheck =
  | { type: 'create' }
  | { type: 'condition'; name: string; status: string }
  | { type: 'jsonpath'; steps: Step[]; value?: string };

type Parsed = WaitCheck | { type: 'invalid'; problem: string };

const invalid = (problem: string): Parsed => ({ type: 'invalid', problem });

/** Reads what follows `kubectl wait --for=`, with or without the quotes that a shell would remove. */
export function parseWaitCheck(text: string): Parsed {
  const [, word = '', rest = ''] = /^([^=]*)=?(.*)$/s.exec(unquoted(text.trim())) ?? [];
  const type = word.toLowerCase();
  if (type === 'condition') return parseCondition(rest);
  if (type === 'jsonpath') return parseJsonPath(rest);
  if (type === 'create' && rest === '') return { type };
  if (type === 'delete') return invalid('cannot be delete, as a declared object stays; write create for no wait');
  return invalid('must be condition=NAME, condition=NAME=False, jsonpath={.PATH}=VALUE, jsonpath={.PATH} or create');
}

function parseCondition(text: string): Parsed {
  const [name = '', status = 'True', ...more] = unquoted(text).split('=').map(unquoted);
  const form = 'write condition=Synced or condition=Degraded=False';
  if (name === '') return invalid(`names no condition; ${form}`);
  if (more.length > 0 || !/^[^\s,'"{}!]+$/.test(name) || !/^\w+$/.test(status)) {
    return invalid(`must have one condition and at most one status; ${form}`);
  }
  return { type: 'condition', name, status };
}

function parseJsonPath(text: string): Parsed {
  const form = 'write jsonpath={.status.phase}=Running, or jsonpath={.status.address} for any value';
  // As in kubectl, the braces and the first dot may be left out.
  const [, quote = '', brace, path = ''] = /^(['"]?)(\{?)\s*\$?(.*)$/s.exec(text) ?? [];
  const { steps, rest } = readPath(/^\w/.test(path) ? `.${path}` : path);
  const ending = new RegExp(`^${brace && '\\s*\\}'}(?:${quote}|${quote}=(.*)|=(.*)${quote})$`, 's').exec(rest);
  if (!ending) {
    const cause = /^(=|$)/.test(rest) ? 'is not closed' : `cannot be read from ${JSON.stringify(rest.slice(0, 40))} on`;
    return invalid(`has a JSONPath that ${cause}; ${form}`);
  }
  if (steps.length === 0) return invalid(`has an empty JSONPath; ${form}`);
  const given = ending[1] ?? ending[2];
  if (given?.startsWith('=')) return invalid(`has == before its value; ${form}`);
  const value = given && unquoted(given.trim()).trim();
  return value === '' ? invalid(`has no value after its =; ${form}`) : { type: 'jsonpath', steps, value };
}

function problemOf(kind: string, key: 'for' | 'failOn', text: string): string | undefined {
  const check = parseWaitCheck(text);
  if (check.type === 'invalid') return check.problem;
  if (check.type === 'create' && key === 'failOn') return 'cannot be create, which always holds; leave failOn out';
  if (check.type !== 'jsonpath' || check.value === undefined || !/^(_\/)?secrets?$/i.test(kind)) return undefined;
  // Rules see a Secret with its values masked, so a rule on those values would wait until the timeout.
  return check.steps.some((step) => step.type === 'field' && /^(data|stringData|annotations)$/.test(step.name))
    ? "cannot compare a Secret's values or annotations; wait for the key alone, as in jsonpath={.data.token}"
    : undefined;
}

export const waitRuleSchema = z
  .strictObject({
    ...objectSelector,
    for: z
      .string()
      .max(512)
      .describe(
        'When the object is ready, as in kubectl wait --for: condition=Synced or jsonpath={.status.phase}=Running. Use create to skip the wait.',
      ),
    failOn: z.string().max(512).optional().describe('When the object has failed, in the same syntax.'),
  })
  .superRefine((rule, context) => {
    for (const key of ['for', 'failOn'] as const) {
      const text = rule[key];
      // Zod runs this check even on a text that it has already found too long.
      const message = text !== undefined && text.length <= 512 && problemOf(rule.kind, key, text);
      if (message) context.addIssue({ code: 'custom', path: [key], message });
    }
  });

export type WaitRule = z.infer<typeof waitRuleSchema>;
