import { isObject } from '../../../../shared/model/json.ts';
import { Refused } from './replies.ts';
import { schemaOf } from './schemas.ts';
import type { RancherState, Values } from './state.ts';

type Verb = 'create' | 'update';

/** What Rancher keeps of a body: known, writable keys, with strings trimmed and, on a create, defaults filled in. */
export function accepted(state: RancherState, type: string, given: Values, verb: Verb): Values {
  const kept: Values = {};
  for (const [name, field] of Object.entries(schemaOf(state, type) ?? {})) {
    const raw = field[verb] ? given[name] : undefined;
    const value = raw === undefined || raw === null ? raw : converted(state, field.type, raw, verb, name);
    const defaulted = verb === 'create' && (value ?? '') === '' && field.default !== undefined;
    if (defaulted || value !== undefined) kept[name] = defaulted ? field.default : value;
  }
  return kept;
}

function converted(state: RancherState, type: string, value: unknown, verb: Verb, name: string): unknown {
  const misshapen = new Refused(422, 'InvalidFormat', `${JSON.stringify(value)} is no ${type}`, name);
  const [, container, inner = ''] = /^(array|map)\[(.*)\]$/.exec(type) ?? [];
  const item = (one: unknown) => {
    if (one === null) throw new Refused(422, 'NotNullable', 'Individual values can not be null', name);
    return converted(state, inner, one, verb, name);
  };
  if (container === 'array') {
    if (!Array.isArray(value)) throw misshapen;
    return value.map(item);
  }
  if (container === 'map' || schemaOf(state, type)) {
    if (!isObject(value)) throw misshapen;
    if (!container) return accepted(state, type, value, verb);
    return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, item(one)]));
  }
  if (typeof value === 'object') throw misshapen;
  return type === 'boolean' ? String(value) === 'true' : String(value).trim();
}

/** Sets `driver`, and takes from its block whatever the cloud credential holds. */
export function withDriver(state: RancherState, values: Values): Values {
  const [key, block] =
    Object.entries(values).find(([name, value]) => name.endsWith('Config') && Object.keys(value ?? {}).length > 0) ??
    [];
  if (!key || !isObject(block)) throw new Refused(422, 'MissingRequired', 'a Config field must be set');

  const credential = String(values.cloudCredentialId ?? '');
  if (credential && !credential.includes(':')) throw new Refused(422, 'InvalidReference', 'invalid cloud credential');
  const held = credential ? state.credentials[credential] : [];
  if (!held) throw new Refused(404, 'NotFound', 'cloud credential not found');
  const inline = Object.entries(block).filter(([name]) => !held.includes(name));
  return { ...values, [key]: Object.fromEntries(inline), driver: key.replace(/Config$/, '') };
}

export function merged(stored: Values, sent: Values): Values {
  const result = { ...stored };
  for (const [key, value] of Object.entries(sent)) {
    const before = isObject(stored[key]) ? stored[key] : {};
    if (key === 'labels' || key === 'annotations') result[key] = isObject(value) ? guarded(before, value) : before;
    else if (!key.endsWith('Config') || !isObject(value)) result[key] = value;
    else result[key] = { ...before, ...Object.fromEntries(Object.entries(value).filter(([, one]) => one !== null)) };
  }
  return result;
}

/** Rancher's own keys are never removed, and only those of `field.cattle.io` can be set. */
function guarded(before: Values, sent: Values): Values {
  const isOwn = (key: string) => key.includes('cattle.io/');
  return Object.fromEntries([
    ...Object.entries(before).filter(([key]) => isOwn(key)),
    ...Object.entries(sent).filter(([key]) => !isOwn(key) || key.startsWith('field.cattle.io/')),
  ]);
}
