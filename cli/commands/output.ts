import { printable, printableLines } from '../../shared/display/printable.ts';
import { yamlLines } from '../../shared/display/yaml.ts';
import { DavitError, someOf } from '../../shared/model/errors.ts';
import { childOf, isObject, type Json, type JsonObject, stringifyJson } from '../../shared/model/json.ts';
import { splitMemberName } from '../../shared/model/names.ts';
import type { Resource } from '../../shared/model/resource.ts';
import type { GlobalFlags } from '../flags.ts';
import { findObjectId } from '../input/object-ids.ts';
import { renderWarnings } from '../render/outcome.ts';
import { isGroup } from '../render/resources.ts';
import { paletteFor, print, printJson, tell } from '../terminal/output.ts';
import { clientFor } from './operate.ts';

type WithOutputs = Pick<Resource, 'name' | 'outputs' | 'objects'>;

/** An answer that would be too large has the outputs only under each object. */
function allOutputs({ outputs, objects }: WithOutputs): JsonObject {
  if (Object.keys(outputs).length > 0) return outputs;
  return Object.fromEntries(objects.map((object) => [object.id, object.outputs]));
}

/** The outputs of the object that `key` names, or else the output of that name, if only one object has it. */
export function findOutput(resource: WithOutputs, key: string): Json {
  const { name, outputs, objects } = resource;
  if (Object.hasOwn(outputs, key)) return outputs[key] ?? null;
  const ids = objects.map(({ id }) => id);
  const id = findObjectId(key, ids);
  const named = objects.find((object) => object.id === id);
  if (named) return named.outputs;

  const having = objects.filter((object) => Object.hasOwn(object.outputs, key));
  const [only, another] = having;
  if (only && !another) return only.outputs[key] ?? null;
  if (another) {
    const cause = `${having.length} objects of ${name} have the output ${JSON.stringify(key)}`;
    const choices = someOf(having.map((object) => object.id));
    throw new DavitError('InvalidRequest', `${cause}: ${choices}. Give one of these IDs as the key.`);
  }
  const keys = [...new Set(objects.flatMap((object) => Object.keys(object.outputs)))];
  const known = keys.length > 0 ? `Its outputs are: ${someOf(keys, 30)}.` : 'It has no outputs yet.';
  const listed = ids.length > 1 ? ` Its objects are: ${someOf(ids)}.` : '';
  throw new DavitError('NotFound', `${name} has no output or object ${JSON.stringify(key)}. ${known}${listed}`);
}

/** For a group. `key` is a member, as KEY, CONNECTION:KEY or its whole name, with `.NAME` for one of its outputs. */
export function findMemberOutput({ name, outputs }: Pick<Resource, 'name' | 'outputs'>, key: string): Json {
  // A connection's name may hold dots, but a key and an output's name may not.
  const [, member = key, output] = /^((?:.*:)?[^.:]+)\.([^:]+)$/.exec(key) ?? [];
  const short = (whole: string) => whole.slice(name.length + 1) + (output ? `.${output}` : '');
  const valueIn = (whole: string) => (output ? childOf(outputs[whole], output) : outputs[whole]);
  const having = Object.keys(outputs).filter(
    (whole) => `:${whole}`.endsWith(`:${member}`) && valueIn(whole) !== undefined,
  );
  const [only, another] = having;
  if (only && !another) return valueIn(only) ?? null;
  if (another) {
    const cause = `${name} has ${JSON.stringify(key)} on ${having.length} connections`;
    throw new DavitError('InvalidRequest', `${cause}. Give one of these: ${someOf(having.map(short))}.`);
  }
  const names = Object.entries(outputs).flatMap(([whole, own]) =>
    Object.keys(isObject(own) ? own : {}).map((each) => `${splitMemberName(whole)?.key}.${each}`),
  );
  const known = names.length > 0 ? `Its outputs are: ${someOf([...new Set(names)], 30)}.` : 'It has no outputs yet.';
  throw new DavitError('NotFound', `${name} has no output ${JSON.stringify(key)}. ${known}`);
}

export async function output(name: string, key: string | undefined, flags: GlobalFlags): Promise<void> {
  const resource = await clientFor(flags).get(name);
  tell(renderWarnings(resource.warnings, paletteFor(process.stderr)));
  const find = isGroup(resource.type) ? findMemberOutput : findOutput;
  const value = key === undefined ? allOutputs(resource) : find(resource, key);
  if (flags.json) printJson(value);
  else if (key === undefined) print(yamlLines(value).map(printable));
  else print(printableLines(typeof value === 'string' ? value : stringifyJson(value, 2)));
}
