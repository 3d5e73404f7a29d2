import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { settingsFrom } from '../../cli/serve/settings.ts';

const connectionsFrom = async (flags, env) => (await settingsFrom(flags, env)).connections;

const folder = mkdtempSync(join(tmpdir(), 'davit-cli-'));
const kubeconfig = join(folder, 'lab.yaml');
writeFileSync(kubeconfig, 'kind: Config');
afterAll(() => rmSync(folder, { recursive: true }));

function configWith(credential: string, name = 'lab'): string {
  const file = join(folder, 'config.yaml');
  writeFileSync(file, `connections:\n  ${name}: { provider: kubernetes, kubeconfig: ${credential} }`);
  return file;
}

it('makes a connection called kubernetes from --kubeconfig, with an absolute path', async () => {
  expect(await connectionsFrom({ kubeconfig: relative('.', kubeconfig), context: 'admin' }, {})).toEqual({
    kubernetes: { provider: 'kubernetes', kubeconfig: { file: kubeconfig }, context: 'admin', showForeignValues: true },
  });
});

it("finds a config's files beside it, and adds the sandbox", async () => {
  const config = configWith('{ file: lab.yaml }');
  expect(await connectionsFrom({ config, sandbox: true, data: folder }, {})).toEqual({
    lab: { provider: 'kubernetes', kubeconfig: { file: kubeconfig } },
    kubernetes: { provider: 'kubernetes', kubeconfig: { file: join(folder, 'kubeconfig') }, showForeignValues: true },
  });
});

it.each([
  ['{ secret: davit/lab }', /connections\.lab\.kubeconfig: .*use \{ env \} or \{ file \}/],
  ['{ env: LAB }', /the variable LAB is not set/],
  ['{ file: gone.yaml }', /gone\.yaml: there is no such file/],
  ['lab.yaml', /config\.yaml: connections\.lab\.kubeconfig/],
])('refuses to start with the credential %s', async (credential, message) => {
  await expect(connectionsFrom({ config: configWith(credential) }, {})).rejects.toThrow(message);
});

it('refuses a flag that would hide a configured connection', async () => {
  const config = configWith('{ file: lab.yaml }', 'kubernetes');
  await expect(connectionsFrom({ config, kubeconfig }, {})).rejects.toThrow('Rename it');
});

it('says what to pass rather than use KUBECONFIG', async () => {
  await expect(connectionsFrom({}, { KUBECONFIG: kubeconfig })).rejects.toThrow(/--sandbox.*--kubeconfig.*--config/);
});

function configOf(settings): string {
  const file = join(folder, 'config.json');
  writeFileSync(file, JSON.stringify(settings));
  return file;
}

it('passes on secrets and the drift interval, and needs no connection beside the sandbox', async () => {
  const secrets = { 'shop/db_password': { file: 'lab.yaml', allow: ['shop.*'] }, key: { env: 'KEY' } };
  const config = configOf({ secrets, driftCheckMinutes: 5 });
  expect(await settingsFrom({ config, sandbox: true }, { KEY: 'set' })).toMatchObject({
    secrets: { 'shop/db_password': { file: kubeconfig, allow: ['shop.*'] }, key: { env: 'KEY' } },
    driftCheckMinutes: 5,
  });
});

it("finds a chart repository's files beside the config, and refuses logins that it cannot read", async () => {
  const url = 'https://charts.example.com';
  const charts = { url, password: { file: 'lab.yaml' }, caCerts: { file: 'lab.yaml' } };
  const config = configOf({ chartRepositories: { charts } });
  expect((await settingsFrom({ config, sandbox: true }, {})).chartRepositories).toEqual({
    charts: { url, password: { file: kubeconfig }, caCerts: { file: kubeconfig } },
  });
  configOf({ chartRepositories: { charts: { url, password: { env: 'A' }, caCerts: { secret: 'b' } } } });
  await expect(settingsFrom({ config, sandbox: true }, {})).rejects.toThrow(
    /charts\.password: .*not set.*\n.*charts\.caCerts: .*Secrets Manager/,
  );
});

it('refuses to start with secrets that it cannot read, and names them all', async () => {
  const config = configOf({ secrets: { a: { secret: 'a' }, b: { env: 'B' }, c: { file: 'gone' } } });
  await expect(settingsFrom({ config, sandbox: true }, {})).rejects.toThrow(
    /secrets\.a: .*Secrets Manager.*\n.*secrets\.b: .*not set.*\n.*secrets\.c: .*no such file/,
  );
});

it.each([
  [{ eks: { clusterName: 'prod' } }, /prod\.eks: works only on AWS.*exec plugin/],
  [{}, /needs kubeconfig or eks/],
  [{ eks: { clusterName: 'prod' }, kubeconfig: { file: 'lab.yaml' } }, /takes no kubeconfig/],
  [{ eks: { clusterName: 'a/b', region: 'x.example', roleArn: 'r' } }, /clusterName: .*\n.*region: .*\n.*roleArn: /],
])('refuses the cluster %j', async (connection, message) => {
  const config = configOf({ connections: { prod: { provider: 'kubernetes', ...connection } } });
  await expect(settingsFrom({ config }, {})).rejects.toThrow(message);
});
