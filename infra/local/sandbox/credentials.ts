import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const files = [
  'apiserver-ca.crt',
  'apiserver.crt',
  'apiserver.key',
  'etcd-ca.crt',
  'etcd.crt',
  'etcd.key',
  'service-account.key',
  'tokens.csv',
  'admin.token',
  'limited.token',
] as const;

type CredentialFile = (typeof files)[number];

export interface Credentials {
  ca: string;
  admin: string;
  limited: string;
  path(file: CredentialFile): string;
}

/** The credentials are made once and then kept, so that a copy of the kubeconfig still works after a restart. */
export async function loadCredentials(stateDir: string): Promise<Credentials> {
  const folder = join(stateDir, 'credentials');
  const path = (file: CredentialFile) => join(folder, file);
  if (!files.every((file) => existsSync(path(file)))) await save(folder, await generate());
  const read = (file: CredentialFile) => readFile(path(file), 'utf8');
  return {
    ca: await read('apiserver-ca.crt'),
    admin: await read('admin.token'),
    limited: await read('limited.token'),
    path,
  };
}

async function generate(): Promise<Record<CredentialFile, string>> {
  // The certificate library is slow to load, and needed only on the first start.
  const { issueIdentity } = await import('./certificates.ts');
  const [apiserver, etcd] = await Promise.all([issueIdentity('apiserver'), issueIdentity('etcd')]);
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const admin = randomBytes(24).toString('hex');
  const limited = randomBytes(24).toString('hex');
  return {
    'apiserver-ca.crt': apiserver.ca,
    'apiserver.crt': apiserver.cert,
    'apiserver.key': apiserver.key,
    'etcd-ca.crt': etcd.ca,
    'etcd.crt': etcd.cert,
    'etcd.key': etcd.key,
    // Kubernetes cannot take the public half out of a PKCS #8 elliptic key.
    'service-account.key': privateKey.export({ type: 'sec1', format: 'pem' }).toString(),
    'tokens.csv': `${admin},admin,admin,system:masters\n${limited},limited,limited\n`,
    'admin.token': admin,
    'limited.token': limited,
  };
}

async function save(folder: string, contents: Record<CredentialFile, string>): Promise<void> {
  const draft = `${folder}.new`;
  await mkdir(draft, { recursive: true, mode: 0o700 });
  for (const file of files) await writeFile(join(draft, file), contents[file], { mode: 0o600 });
  await rm(folder, { recursive: true, force: true });
  await rename(draft, folder);
}
