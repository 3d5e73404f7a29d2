import { readInput } from '../../shared/model/input/read-input.ts';
import { isObject, type Json, type JsonObject, parseObject } from '../../shared/model/json.ts';
import { masked } from '../../shared/model/operation.ts';
import { optionsSchema } from '../../shared/model/options.ts';
import { maskedObject } from '../../shared/providers/kubernetes/manifest/mask.ts';
import type { Instance } from './state.ts';

/**
 * The value at one of Terraform's sensitive paths. A step is an attribute or a typed key, and a dynamic value is nested
 * one level deeper.
 */
function markedAt(value: Json | undefined, [step, ...rest]: unknown[]): Json | undefined {
  const inner =
    isObject(value) && 'type' in value && 'value' in value && Object.keys(value).length === 2 ? value.value : value;
  if (!isObject(step) || typeof inner !== 'object' || inner === null) return inner;
  const child = (inner as JsonObject)[String(isObject(step.value) ? step.value.value : step.value)];
  // Terraform names a set's members by value. The whole set counts as sensitive, so that no member is missed.
  return child === undefined && Array.isArray(inner) ? inner : markedAt(child, rest);
}

function textsIn(value: Json | undefined): string[] {
  const parsed = typeof value === 'string' ? parseObject(value) : value;
  if (isObject(parsed) && parsed.apiVersion && parsed.kind) {
    // In a sensitive manifest only the content counts, not the kind or name. A Secret is skipped: its values are masked
    // anyway, and a user name in it may also be another object's name.
    const { apiVersion: _version, kind, metadata, type: _type, ...content } = parsed;
    return kind === 'Secret' ? [] : textsIn([content, (isObject(metadata) && metadata.annotations) || null]);
  }
  if (typeof value === 'string') return value ? [value] : [];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** The values that Terraform's configuration marks as sensitive. */
export function sensitiveTexts(instances: Instance[]): Set<string> {
  return new Set(
    instances.flatMap(({ attributes, sensitive_attributes: paths }) =>
      (paths ?? []).flatMap((path) => (Array.isArray(path) ? textsIn(markedAt(attributes, path)) : [])),
    ),
  );
}

/** Masks the fields that the option `sensitive` names, in a manifest that was read from the state. */
export function withRulesApplied(properties: JsonObject, options: JsonObject = {}): JsonObject {
  const { manifest } = properties;
  if (!Array.isArray(manifest)) return properties;
  const { sensitive } = readInput(optionsSchema, options, 'options');
  // The state's reader has masked the Secrets already, and has left their harmless annotations.
  const shown = (one: Json) => (isObject(one) && one.kind !== 'Secret' ? maskedObject(one, sensitive) : one);
  return { ...properties, manifest: manifest.map(shown) };
}

interface Concealed {
  properties: JsonObject;
  /** The keys that the secret must have. */
  keys: string[];
  /** The keys whose reference is in a place where Davit resolves no references. */
  unresolved: string[];
}

const isSettingList = (key: string | undefined) => key === 'set' || key === 'setSensitive';

/** Puts a reference to a key of the secret `id` in the place of each masked or sensitive value. */
export function withReferences(properties: JsonObject, sensitive: Set<string>, id: string): Concealed {
  const [keys, unresolved] = [[] as string[], [] as string[]];
  // A `set_list` has become one text, `{a,b}`.
  const holdsSensitive = (text: string, inSetting: boolean) =>
    sensitive.has(text) || (inSetting && text.startsWith('{') && [...sensitive].some((one) => text.includes(one)));

  function within(value: Json | undefined, path: string[]): Json {
    const inSetting = isSettingList(path[0]) && path.length === 3;
    // Terraform marks a whole list of settings for one sensitive value. Their names and types are no secret.
    if (inSetting && path[2] !== 'value') return value ?? null;
    if (typeof value === 'string' && (value === masked || holdsSensitive(value, inSetting))) {
      const key = (inSetting ? path.slice(1, 2) : path).join('.').replace(/[:{}]/g, '_');
      // In a release a reference is resolved anywhere, but it is one string: neither a list nor a whole YAML text.
      const resolved = inSetting
        ? !/^\{.*\}$/s.test(value)
        : value === masked &&
          (path[0] === 'values' ? !Array.isArray(properties.values) : !path.includes('annotations'));
      (resolved ? keys : unresolved).push(key);
      return `{{resolve:secretsmanager:${id}:SecretString:${key}}}`;
    }
    if (Array.isArray(value)) {
      return value.map((item, index) => {
        const { kind, metadata, name } = isObject(item) ? item : {};
        if (isSettingList(path.join())) return within(item, [...path, String(name)]);
        const named = path.join() === 'manifest' && isObject(metadata);
        return within(
          item,
          named ? [kind, metadata.namespace, metadata.name].filter(Boolean).map(String) : [...path, String(index)],
        );
      });
    }
    if (!isObject(value)) return value ?? null;
    const present = Object.entries(value).filter(([, item]) => item !== undefined);
    return Object.fromEntries(present.map(([key, item]) => [key, within(item, [...path, key])]));
  }
  return { properties: within(properties, []) as JsonObject, keys, unresolved };
}
