// Finds the stacks and the assets in a cloud assembly, which is the folder that `cdk synth` writes.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { stackNameIn } from '../../shared/custom-resource/name.ts';
import { DavitError, someOf } from '../../shared/model/errors.ts';
import { type JsonObject, parseObject } from '../../shared/model/json.ts';
import { entriesOf, mappingOf, readBytes } from './template.ts';

export interface StackSource {
  /** The stack's name in CloudFormation. */
  name: string;
  /** What the `cdk` command calls the stack, such as `Prod/Shop`. */
  aliases: string[];
  templateFile: string;
  /** Set if the user named the stack by its ID. */
  id?: string;
  account?: string;
  region?: string;
}

const readJson = (file: string): JsonObject => parseObject(readBytes(file).toString()) ?? {};

function notAnAssembly(folder: string): DavitError {
  const refusal = (cause: string) => new DavitError('InvalidRequest', `${folder}: ${cause}`);
  if (!existsSync(folder)) return refusal('there is no such folder. Run "cdk synth", which writes cdk.out.');
  if (!statSync(folder).isDirectory()) {
    return refusal('is a file. Give the folder that "cdk synth" writes, or use --template FILE --stack NAME.');
  }
  const names = readdirSync(folder).sort();
  const content = names.length > 0 ? `It holds ${someOf(names)}.` : 'It is empty.';
  const advice = names.includes('cdk.out') ? `Try --app ${join(folder, 'cdk.out')}.` : 'Run "cdk synth" for one.';
  return refusal(`is no cloud assembly, as it has no manifest.json of the CDK's. ${content} ${advice}`);
}

/** A stage is an assembly of its own, inside the app's. */
export function stacksIn(folder: string): StackSource[] {
  const file = join(folder, 'manifest.json');
  const { artifacts } = existsSync(file) ? readJson(file) : { artifacts: undefined };
  if (!artifacts) throw notAnAssembly(folder);
  return entriesOf(artifacts).flatMap(([id, { type, properties, displayName = id, environment }]) => {
    const { directoryName, templateFile, stackName = id } = mappingOf(properties);
    if (type === 'cdk:cloud-assembly') return stacksIn(join(folder, String(directoryName)));
    if (type !== 'aws:cloudformation:stack') return [];
    const [account, region] = String(environment)
      .split('/')
      .slice(2)
      .map((part) => (part.startsWith('unknown-') ? undefined : part));
    const aliases = [String(displayName).replace(/ \(.*\)$/, ''), id];
    return { name: String(stackName), aliases, templateFile: join(folder, String(templateFile)), account, region };
  });
}

const idIn = (stack: string) => (stack.startsWith('arn:') ? stack : undefined);

export function chooseStacks(all: StackSource[], wanted: string | undefined, folder: string): StackSource[] {
  if (wanted === undefined) return all;
  const name = idIn(wanted) ? stackNameIn(wanted) : wanted;
  const chosen = all.filter((stack) => stack.name === name || stack.aliases.includes(name));
  if (chosen.length > 0) return chosen.map((stack) => ({ ...stack, id: idIn(wanted) }));
  const names = all.map((stack) => stack.name);
  const content = names.length > 0 ? `Its stacks are ${someOf(names, 30)}.` : 'It has no stacks.';
  throw new DavitError('InvalidRequest', `${folder}: has no stack ${JSON.stringify(name)}. ${content}`);
}

export function stackOfTemplate(templateFile: string, stack: string): StackSource {
  const name = idIn(stack) ? stackNameIn(stack) : stack;
  if (/^[A-Za-z][A-Za-z\d-]{0,127}$/.test(name)) return { name, aliases: [], templateFile, id: idIn(stack) };
  throw new DavitError('InvalidRequest', `--stack: ${JSON.stringify(stack)} is neither a stack's name nor its ID.`);
}

/** Gives the file or folder that a deployment would upload to an S3 address. */
export type Assets = (address: string) => string | undefined;

/** The assets that are listed beside a template. An object's key holds the hash of its content, so the bucket is moot. */
export function assetsBeside(templateFile: string): Assets {
  const folder = dirname(templateFile);
  const lists = readdirSync(folder).filter((name) => name.endsWith('.assets.json'));
  const files = lists.flatMap((name) => entriesOf(readJson(join(folder, name)).files));
  const assets = files.flatMap(([, { source, destinations }]) => {
    const { path } = mappingOf(source);
    if (typeof path !== 'string') return [];
    return entriesOf(destinations).map(([, { objectKey }]) => ({ key: `/${objectKey}`, path: resolve(folder, path) }));
  });
  return (address) => assets.find(({ key }) => address.endsWith(key))?.path;
}
