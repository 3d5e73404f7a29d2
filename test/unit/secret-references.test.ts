import { describe, expect, it } from 'vitest';
import { resolverFor } from '../../shared/engine/revisions/secrets.ts';
import { piecesOf, referenceProblem } from '../../shared/model/secret-reference.ts';
import { nodeTemplateSchema } from '../../shared/providers/rancher/node-template/schema.ts';
import { withSecretsResolved } from '../../shared/providers/rancher/node-template/secrets.ts';

const arn = (name: string, account = '111122223333') => `arn:aws:secretsmanager:eu-west-1:${account}:secret:${name}`;
const reference = (inside: string) => `{{resolve:secretsmanager:${inside}}}`;

describe('a reference', () => {
  it.each([
    ['shop/db', { id: 'shop/db' }],
    ['shop/db::::', { id: 'shop/db' }],
    ['shop/db:SecretString:pass word::', { id: 'shop/db', key: 'pass word' }],
    ['shop/db:SecretString::AWSPREVIOUS', { id: 'shop/db', stage: 'AWSPREVIOUS' }],
    [`${arn('db-AbCdEf')}:SecretString:user::v1`, { id: arn('db-AbCdEf'), key: 'user', version: 'v1' }],
  ])('%s is read', (inside, parts) => {
    expect(piecesOf(`{"a":${reference(inside)}}`)).toEqual(['{"a":', parts, '}']);
    expect(referenceProblem(reference(inside))).toBeUndefined();
  });

  it.each(['', ':SecretString', 'db:password', 'db:SecretBinary', 'db:::::', 'arn:aws:s3:::db', 'a b', 'a}'.repeat(2)])(
    '%j is malformed',
    (inside) => expect(referenceProblem(`${reference('good')} ${reference(inside)}`)).toContain('malformed'),
  );
});

/** Each secret's value is its name, unless `texts` has one. */
function resolving(secrets, { texts = {}, connections = {} } = {}) {
  const reads = [];
  async function read({ secret }) {
    reads.push(secret);
    const name = secret.replace(/^arn:.*:/, '').replace(/-AbCdEf$/, '');
    return { text: texts[name] ?? name, arn: arn(`${name}-AbCdEf`) };
  }
  const all = resolverFor({ secrets, connections, vault: { read } }, 'shop.web');
  const one = async (text: string) => (await all([{ place: 'here', text }]))[0];
  return { reads, all, one, id: (inside: string) => one(reference(inside)) };
}

describe('an ID', () => {
  const secrets = {
    db: { secret: 'db', allow: ['shop.*'] },
    'db-master': { secret: 'db-master' },
    'db-backup': { secret: 'db-backup', allow: ['bank.*'] },
    label: { secret: arn('mail-AbCdEf') },
    [arn('queue')]: { secret: arn('queue') },
  };

  it.each([
    ['db', 'db'],
    [arn('db'), 'db'],
    [arn('db-AbCdEf'), 'db'],
    [arn('db-master'), 'db-master'],
    [arn('db-master-AbCdEf'), 'db-master'],
    ['label', 'mail'],
    ['mail', 'mail'],
    [arn('mail'), 'mail'],
    ['queue', 'queue'],
    [arn('queue-AbCdEf'), 'queue'],
  ])('%s means %s, which is read as its entry spells it', async (id, name) => {
    const { reads, ...resolve } = resolving(secrets);
    expect(await resolve.id(id)).toBe(name);
    expect(Object.values(secrets).map(({ secret }) => secret)).toContain(reads[0]);
  });

  it.each([
    'nothing',
    'constructor',
    'db-backup',
    arn('db-backup'),
    arn('db-ZzZzZz'),
    arn('db-AbCdEf', '999999999999'),
    arn('label'),
  ])('%s is refused in the same words as any other', async (id) => {
    const { reads, ...resolve } = resolving(secrets);
    await expect(resolve.id(id)).rejects.toMatchObject({
      code: 'AccessDenied',
      message: expect.stringContaining(
        `here: the secret ${id}: No entry under secrets both matches it and allows shop.web.`,
      ),
    });
    expect(reads).not.toContain('db-backup');
  });

  const spellings = ['lab', arn('lab'), arn('lab-AbCdEf')];
  it.each(spellings.flatMap((own) => spellings.map((listed) => [own, listed])))(
    "never gives a connection's credential %s, though an entry lists %s",
    async (own, listed) => {
      const connections = { lab: { provider: 'kubernetes', kubeconfig: { secret: own } } };
      const resolve = resolving({ alias: { secret: listed } }, { connections });
      await expect(resolve.id('alias')).rejects.toThrow("a connection's credential");
    },
  );
});

describe('a value', () => {
  const texts = { db: `{"user":"$& ${reference('raw')}","port":5432,"none":null}`, raw: '{"planted' };
  const setUp = () => resolving({ db: { secret: 'db' }, raw: { secret: 'raw' } }, { texts });

  it('takes several keys from one read, and what they hold is only text', async () => {
    const { one, reads } = setUp();
    const text = `${reference('db:SecretString:user')}@host:${reference('db::port')}`;
    expect(await one(text)).toBe(`$& ${reference('raw')}@host:5432`);
    expect(reads).toEqual(['db']);
  });

  it('has all its problems reported, with nothing of the secrets', async () => {
    const text = ['raw::a', 'db::none', 'db::toString'].map(reference).join('');
    const { message } = await setUp()
      .one(text)
      .catch((error) => error);
    expect(message).toMatch(/^3 problems:.*key "none".*key "toString".*not a JSON object/s);
    expect(message).not.toMatch(/planted|5432|user/);
  });

  it("is resolved in Rancher's sensitive fields, and the declaration keeps the reference", async () => {
    const given = { name: 'a', authKey: reference('db::port'), linodeConfig: { token: `x${reference('raw')}` } };
    const declared = nodeTemplateSchema.parse(given);
    const resolved = await withSecretsResolved(declared, setUp().all);
    expect(resolved).toEqual({ name: 'a', authKey: '5432', linodeConfig: { token: 'x{"planted' } });
    expect(declared).toEqual(given);
  });
});
