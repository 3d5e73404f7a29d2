import pMap from 'p-map';
import { allows, type Credential, credentialsOf, type Secrets } from '../../model/connection.ts';
import { clip, DavitError, hasCode, problemsError } from '../../model/errors.ts';
import { childOf, parseObject, stringifyJson } from '../../model/json.ts';
import { piecesOf, type Reference, type Referring, type ResolveReferences } from '../../model/secret-reference.ts';
import type { SecretValue, StepServices } from '../services.ts';

type Sources = Pick<StepServices, 'connections' | 'secrets' | 'vault'>;

/** Resolves references for one resource. Each call reads a secret once, so that its keys come from one version. */
export function resolverFor(sources: Sources, resource: string): ResolveReferences {
  return async (values) => {
    const reads = new Map<string, Promise<SecretValue>>();
    const problems: DavitError[] = [];

    async function resolve({ place, text }: Referring): Promise<string> {
      let resolved = '';
      for (const piece of piecesOf(text)) {
        if (typeof piece === 'string') resolved += piece;
        else resolved += await lookUp(piece).catch((error) => note(place, piece, error));
      }
      return resolved;
    }

    function note(place: string, { id }: Reference, error: unknown): string {
      if (!hasCode(error, 'AccessDenied', 'NotFound', 'InvalidRequest')) throw error;
      problems.push(new DavitError(error.code, `${place}: the secret ${clip(id, 200)}: ${error.message}`));
      return '';
    }

    async function lookUp(reference: Reference): Promise<string> {
      const { id, stage, version } = reference;
      const found = entryFor(sources.secrets ?? {}, id, resource);
      if (!found) throw unmatched(resource);
      const [key, source] = found;
      const which = JSON.stringify([key, stage, version]);
      const reading = reads.get(which) ?? read(sources, source, reference);
      reads.set(which, reading);
      const { text, arn } = await reading;
      if (arn && !isAskedFor(id, key, arn)) throw unmatched(resource);
      return pick(text, reference);
    }

    const resolved = await pMap(values, resolve, { concurrency: 8 });
    const [first] = problems.sort((a, b) => a.message.localeCompare(b.message));
    if (first) throw problemsError([...new Set(problems.map(({ message }) => message))], first.code);
    return resolved;
  };
}

/** One answer for every miss, so that a resource cannot find out which entries others have. */
function unmatched(resource: string): DavitError {
  const advice = "Check the ID, and an ARN's account, region and suffix; or add an entry to Davit's configuration.";
  return new DavitError('AccessDenied', `No entry under secrets both matches it and allows ${resource}. ${advice}`);
}

async function read({ connections, vault }: Sources, source: Credential, reference: Reference): Promise<SecretValue> {
  const value = await vault.read(source, reference);
  const { arn } = value;
  const isSame = async (own: Credential) => {
    if ('secret' in own) return arn !== undefined && standsFor(own.secret, arn);
    if ('env' in own) return 'env' in source && source.env === own.env;
    return 'file' in source && vault.isSameFile(source.file, own.file);
  };
  const same = await Promise.all(Object.values(connections).flatMap(credentialsOf).map(isSame));
  if (!same.includes(true)) return value;
  throw new DavitError(
    'AccessDenied',
    "It is a connection's credential, which no resource may use. Keep the value in a secret of its own.",
  );
}

function pick(text: string, { key }: Reference): string {
  if (key === undefined) return text;
  const fields = parseObject(text);
  if (!fields) throw new DavitError('InvalidRequest', 'It is not a JSON object, so it has no keys. Leave the key out.');
  const value = childOf(fields, key);
  if (value === undefined || value === null) {
    throw new DavitError(
      'InvalidRequest',
      `It has no value under the key ${JSON.stringify(clip(key, 200))}. Check the key.`,
    );
  }
  return typeof value === 'string' ? value : stringifyJson(value);
}

/** Secrets Manager ends an ARN with six random characters, which a partial ARN leaves out. */
const withoutSuffix = (arn: string) => arn.replace(/-[A-Za-z\d]{6}$/, '');
const isArn = (id: string) => id.startsWith('arn:');
const nameIn = (id: string) => (isArn(id) ? id.split(':').slice(6).join(':') : id);

/** Whether a name, a partial ARN or a full one stands for the secret with this full ARN. */
function standsFor(id: string, arn: string): boolean {
  return isArn(id) ? id === arn || id === withoutSuffix(arn) : id === nameIn(withoutSuffix(arn));
}

/** Ways in which two IDs may mean one secret, the surest first. Only reading the secret settles the last two. */
const likenesses: ((a: string, b: string) => boolean)[] = [
  (a, b) => a === b,
  (a, b) => isArn(a) !== isArn(b) && nameIn(a) === nameIn(b),
  (a, b) => (isArn(a) && standsFor(b, a)) || (isArn(b) && standsFor(a, b)),
];

/** The entry that an ID means, by its key or its source, provided that the resource may use it. */
function entryFor(secrets: Secrets, id: string, resource: string): [string, Secrets[string]] | undefined {
  const entries = Object.entries(secrets);
  for (const alike of likenesses) {
    const byKey = entries.filter(([key]) => alike(id, key));
    const meant =
      byKey.length > 0 ? byKey : entries.filter(([, entry]) => 'secret' in entry && alike(id, entry.secret));
    if (meant.length > 0) return meant.find(([, entry]) => allows(entry, resource));
  }
  return undefined;
}

/** Whether the secret that an entry gave is the one that the ID asked for. A key that is a name is only a label. */
const isAskedFor = (id: string, key: string, arn: string): boolean => (id === key && !isArn(id)) || standsFor(id, arn);
