// Reads a CloudFormation template, in JSON or in YAML with short forms such as !Ref.
import { readFileSync } from 'node:fs';
import { CORE_SCHEMA, defineMappingTag, defineScalarTag, defineSequenceTag, load, YAMLException } from 'js-yaml';
import { DavitError } from '../../shared/model/errors.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { isObject, type Json, type JsonObject, parseObject } from '../../shared/model/json.ts';
import { unreadable } from '../input/sources.ts';

export const mappingOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

/** The entries of a mapping whose values are mappings, such as a template's `Resources`. */
export const entriesOf = (value: Json | undefined): [string, JsonObject][] =>
  Object.entries(mappingOf(value)).map(([key, item]) => [key, mappingOf(item)]);

export function readBytes(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw unreadable(file, error);
  }
}

function longForm(tag: string, argument: unknown): JsonObject {
  const name = tag.slice(1);
  return { [name === 'Ref' || name === 'Condition' ? name : `Fn::${name}`]: argument as Json };
}

const anyTag = { matchByTagPrefix: true, identify: () => false };

const withShortForms = CORE_SCHEMA.withTags(
  defineScalarTag('!', { ...anyTag, resolve: (text, _explicit, tag) => longForm(tag, text) }),
  defineSequenceTag('!', {
    ...anyTag,
    create: (tag) => ({ tag, items: [] as unknown[] }),
    addItem: ({ items }, item) => void items.push(item),
    finalize: ({ tag, items }) => longForm(tag, items),
  }),
  defineMappingTag('!', {
    ...anyTag,
    create: (tag) => ({ tag, pairs: new Map<unknown, unknown>() }),
    addPair({ pairs }, key, value) {
      pairs.set(key, value);
      return '';
    },
    has: ({ pairs }, key) => pairs.has(key),
    keys: (result: JsonObject) => Object.keys(result),
    get: (result, key) => result[String(key)],
    finalize: ({ tag, pairs }) => longForm(tag, Object.fromEntries(pairs)),
  }),
);

function parseYaml(text: string, file: string): unknown {
  try {
    // CloudFormation takes no aliases either.
    return load(text, { schema: withShortForms, maxAliases: 0 });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const place = error.mark ? `${file}:${error.mark.line + 1}:${error.mark.column + 1}` : file;
    throw new DavitError('InvalidRequest', `${place}: ${error.reason}.`);
  }
}

export function readTemplate(file: string): JsonObject {
  const text = decodeText(readBytes(file), file);
  const template = parseObject(text) ?? parseYaml(text, file);
  // The CDK writes no `Resources` for a stack that has none.
  if (!isObject(template) || !(isObject(template.Resources) || file.endsWith('.template.json'))) {
    const advice = 'For manifests, use "davit plan NAME -f FILE".';
    throw new DavitError('InvalidRequest', `${file}: is no CloudFormation template, as it has no Resources. ${advice}`);
  }
  const macro = Object.keys(mappingOf(template.Resources)).find((key) => key.startsWith('Fn::'));
  if (!macro) return template;
  const advice = 'Give the processed template instead.';
  throw new DavitError('InvalidRequest', `${file}: only CloudFormation can expand ${macro}. ${advice}`);
}
