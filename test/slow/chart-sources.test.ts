// Real helm is the witness: it pulls from the same servers as Davit, and must get the same archive.
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, inject, it } from 'vitest';
import { issueIdentity } from '../../infra/local/sandbox/certificates.ts';
import { parseConstraint, parseVersion } from '../../shared/providers/helm/sources/constraint.ts';
import { fetchChart } from '../../shared/providers/helm/sources/fetch-chart.ts';
import { forThisTest, listedLogin, listing, login } from '../support/chart-fetching.ts';
import {
  artifactOf,
  packChart,
  startRegistry,
  startRepository,
  startServer,
  startStorage,
} from '../support/chart-servers.ts';
import { temporaryFolder } from '../support/davit.ts';

const versions = `0.0.1 0.0.2 0.1.0 0.1.5 0.2.0 1.0.0-rc.1 1.0.0 1.2.0-rc.1 1.2.0 1.2.3+build 1.2.4-rc.1 1.9.0 v1.10.0
  2.0.0-rc.1 2.0.0 3.0.0-rc.1`.split(/\s+/);
const charts = versions.map((version) => packChart('web', version));
const tls = await issueIdentity('charts');
const home = temporaryFolder();
const loginFlags = ['--username', login.username, '--password', login.password];

async function helm(...args: string[]): Promise<string> {
  return (await promisify(execFile)(inject('sandbox').bin.helm, args, { env: { HOME: home }, cwd: home })).stdout;
}

async function pulled(...args: string[]): Promise<Buffer> {
  const folder = mkdtempSync(join(home, 'pulled-'));
  await helm('pull', ...args, '--destination', folder);
  return readFileSync(join(folder, readdirSync(folder)[0]));
}

describe('Davit fetches what helm pulls', () => {
  it('from a repository with TLS and a login', async () => {
    const { url } = await forThisTest(startRepository(charts, { tls, login }));
    writeFileSync(join(home, 'ca.pem'), tls.ca);
    const context = listing({ url, caCerts: tls.ca, ...listedLogin });
    const { archive } = await fetchChart({ repository: url, chart: 'web' }, context);
    expect(archive).toEqual(await pulled('web', '--repo', url, '--ca-file', 'ca.pem', ...loginFlags));
  });

  it.each(['basic', 'bearer'])('from a registry with %s authentication, by range and by digest', async (auth) => {
    const storage = await forThisTest(startStorage(charts));
    // Go keeps a login on a redirect to another port of the same host name, so the storage gets another name.
    const elsewhere = storage.origin.replace('127.0.0.1', 'localhost');
    const { url, origin } = await forThisTest(startRegistry(charts, { auth, login, storage: elsewhere }));
    const context = listing({ url: origin, ...listedLogin }, elsewhere);
    const flags = ['--plain-http', ...loginFlags];
    const inRange = await fetchChart({ repository: url, chart: 'web', version: '~1.2' }, context);
    expect(inRange.archive).toEqual(await pulled(`${url}/web`, '--version', '~1.2', ...flags));
    const chart = `${url}/web@${artifactOf(charts[3]).digest}`;
    expect((await fetchChart({ chart }, context)).archive).toEqual(await pulled(chart, ...flags));
  });

  it.each([[[]], [['--json']]])('from the files that helm repo index %j writes', async (flags) => {
    const folder = mkdtempSync(join(home, 'repository-'));
    for (const { name, version, archive } of [packChart('db', '1.0.0'), ...charts, packChart('worker', '1.0.0')]) {
      writeFileSync(join(folder, `${name}-${version}.tgz`), archive);
    }
    await helm('repo', 'index', folder, ...flags);
    const { origin } = await forThisTest(
      startServer(({ pathname }, _request, response) => response.end(readFileSync(join(folder, pathname)))),
    );
    const { archive } = await fetchChart({ repository: origin, chart: 'web', version: '^1' }, listing(origin));
    expect(archive).toEqual(await pulled('web', '--repo', origin, '--version', '^1'));
  });
});

it('a range accepts the same versions as in helm', async () => {
  await helm('repo', 'add', 'ranges', (await forThisTest(startRepository(charts))).url);
  const ranges = ['', '!=', '>', '<', '>=', '<=', '~', '^'].flatMap((operator) =>
    ['1', '1.2', '1.2.3', '1.2.x-0'].map((version) => operator + version),
  );
  const more = ['*', '^0', '^0.0', '^0.0.1', '^0.1', '~0.0.0', '>0-0', '~> v1.2', '=> 1, =< 1.9', '0.1 - 1.2 || 2.x'];
  for (const range of [
    ...ranges,
    ...more,
    '>=1.0.0-0 <2',
    '>0-0, !=1.2',
    '!=1.2.x-rc.1',
    '!=1.x-0',
    '>1.2.0-0 || 0.1',
  ]) {
    const found = JSON.parse(await helm('search', 'repo', 'ranges/', '--versions', '--version', range, '-o', 'json'));
    const accepted = versions.filter((version) => parseConstraint(range).accepts(parseVersion(version)));
    expect.soft(accepted.toSorted(), range).toEqual(found.map(({ version }) => version).toSorted());
  }
});
