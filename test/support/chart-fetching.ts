import { expect, onTestFinished } from 'vitest';

export const login = { username: 'robot', password: 'planted-chart-password' };

/** The same login as an entry of `chartRepositories` gives it. */
export const listedLogin = { username: login.username, password: { env: 'CHART_PASSWORD' } };

/** What `fetchChart` needs, with these entries listed as `entry0`, `entry1` and so on. A string is an entry's URL. */
export function listing(...entries) {
  const warnings: string[] = [];
  return {
    resource: 'shop.web',
    repositories: Object.fromEntries(entries.map((entry, at) => [`entry${at}`, entry.url ? entry : { url: entry }])),
    credential: async ({ env }) => (env === 'CHART_PASSWORD' ? `${login.password}\n` : `planted-${env}`),
    signal: new AbortController().signal,
    warn: (text: string) => warnings.push(text),
    warnings,
  };
}

/** Stops a server when the test ends. */
export async function forThisTest<Server extends { stop(): void }>(starting: Promise<Server>): Promise<Server> {
  const server = await starting;
  onTestFinished(server.stop);
  return server;
}

/** The message of a failure, which must have this code and no planted secret. */
export async function refusal(pending: Promise<unknown>, code: string): Promise<string> {
  const error = await pending.then(
    () => expect.fail('The fetch succeeded.'),
    (thrown) => thrown,
  );
  expect(error, error.message).toMatchObject({ name: 'DavitError', code });
  expect(error.message).not.toContain('planted');
  return error.message;
}

export const loginsSeenBy = ({ requests }) => requests.flatMap(({ headers }) => headers.authorization ?? []);
