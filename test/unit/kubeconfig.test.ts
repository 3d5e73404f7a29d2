import { dump, load } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { kubeconfigWarnings } from '../../cli/serve/kubeconfigs.ts';
import { withTokens } from '../../shared/providers/kubernetes/api/kubeconfig/save.ts';

const sample = `current-context: admin
clusters:
- name: lab
  cluster:
    server: https://127.0.0.1:6443
users:
- name: admin
  user:
    token: very-secret
contexts:
- name: admin
  context:
    cluster: lab
    user: admin
`;

const warningsFor = (text: string, context?: string) =>
  kubeconfigWarnings({ lab: { provider: 'kubernetes', kubeconfig: { env: 'TEXT' }, context } }, { TEXT: text });

describe('a kubeconfig', () => {
  const user = (lines: string) => ['token: very-secret', lines.replaceAll('\n', '\n    ')];
  const cluster = (line: string) => [':6443', `:6443\n    ${line}`];
  const pem = btoa('-----BEGIN CERTIFICATE-----\nvery-secret\n-----END CERTIFICATE-----');

  it.each([
    ['context: admin', 'context: admni', /no context called "admni", which its current-context names.* are: admin\./],
    ['current-context: admin', 'current-context: ""', /no current context.*Set current-context/],
    ['cluster: lab', 'cluster: lba', /no cluster called "lba", which the context "admin" names.* are: lab\./],
    ['user: admin', 'user: root', /no user called "root"/],
    ['token: ', 'token:\u00a0', /no-break space \(U\+00A0\) at line 9, column 11/],
    ['    token', '\u00a0\u00a0\u00a0\u00a0token', /no-break space \(U\+00A0\) at line 9, column 1,/],
    ['context: admin', 'context: admin\u00a0', /no-break space \(U\+00A0\) at line 1, column 23/],
    ['- name: lab', '-\u00a0name: lab', /no-break space \(U\+00A0\) at line 3, column 2/],
    ['server: ', 'server: \u200b', /unusual space \(U\+200B\) at line 5/],
    ['    token', '\ttoken', /not valid YAML at line 9, column \d+: a tab/],
    ['token: ', 'token:', /users\[0\]\.user must be a mapping.*space follows each colon/],
    ['https://', '', /clusters\[0\]\.cluster\.server must be a URL/],
    ['https', 'http', /not encrypted/],
    ['very-secret', 'REDACTED', /--raw/],
    [sample, btoa(sample), /not its path or base64/],
    [sample, `${sample}---\n${sample}`, /several documents/],
    [...cluster('certificate-authority-data: DATA+OMITTED'), /--raw/],
    [...cluster(`certificate-authority-data: ${btoa('very-secret')}`), /certificate-authority-data that is not PEM/],
    [...cluster('certificate-authority: absent.crt'), /absent\.crt, that cannot be read \(ENOENT\)/],
    [...cluster('proxy-url: ftp://me:very-secret@proxy'), /proxy-url must be an http, https or socks5 URL/],
    [...cluster('insecure-skip-tls-verify: "true"'), /must be true or false/],
    [...user('as-groups: [a]'), /as-groups without as/],
    [...user('as: a\nas-groups: a'), /as-groups must be a list/],
    [...user('tokenfile: a'), /unknown key users\[0\]\.user\.tokenfile.*Did you mean tokenFile\?/],
    [...user(`tokenFile: ${'very-secret'.repeat(4)}`), /a tokenFile that cannot be read/],
    [...user(`client-certificate-data: ${pem}`), /without its key/],
    [...user(`client-certificate-data: ${pem}\nclient-key-data: ${pem}`), /certificate or key that cannot be read/],
    [...user('exec: { args: [very-secret] }'), /exec\.command is required/],
  ])('has its mistake named, and no secret quoted (%#)', async (from, to, message) => {
    const warnings = await warningsFor(sample.replace(from, to));
    expect(warnings).toEqual([expect.stringMatching(message)]);
    expect(warnings[0]).toMatch(/^The kubeconfig of connection lab /);
    expect(warnings[0]).not.toContain('very-secret');
  });

  it.each([
    ['is plain', sample],
    ['is JSON', JSON.stringify(load(sample))],
    ['has CRLF and a no-break space in a comment', `#\u00a0Copied\u00a0\n${sample}`.replaceAll('\n', '\r\n')],
    ['has nulls and empty strings', sample.replace(...user('token: ""\nexec: { command: a, env: null, args: null }'))],
    ['has broken entries that are not in use', sample.replace('users:', '- name: other\n  cluster: 1\n- 2\nusers:')],
    ['has names that are numbers', sample.replaceAll('admin', '2024')],
  ])('is accepted when it %s', async (_how, text) => {
    expect(await warningsFor(text)).toEqual([]);
  });

  it('needs no sound current-context when the connection names its own, which must exist', async () => {
    expect(await warningsFor(sample.replace('context: admin', 'context: admni'), 'admin')).toEqual([]);
    expect(await warningsFor(sample, 'prod')).toEqual([expect.stringContaining('no context called "prod". Its')]);
  });
});

describe('saving OIDC tokens', () => {
  const tokens = { 'id-token': 'new.id$&', 'refresh-token': 'new-refresh' };
  const user = (name: string, config) => ({ name, user: { 'auth-provider': { name: 'oidc', config: { ...config } } } });
  const old = { 'id-token': 'old.id', 'refresh-token': 'old-refresh' };

  it('changes the users that share the refresh token, and no other', () => {
    const other = { 'id-token': 'other.id', 'refresh-token': 'other-refresh' };
    const text = (ours) => JSON.stringify({ users: [user('a', ours), user('b', ours), user('c', other)] });
    expect(withTokens(text(old), 'a', tokens)).toBe(text(tokens));
  });

  it('adds an id-token where there was none, and keeps comments', () => {
    const text = (config) => `# Mine\n${dump({ users: [user('a', config)] })}`;
    expect(withTokens(text({ 'refresh-token': 'old-refresh' }), 'a', tokens)).toBe(text(tokens));
  });

  it('leaves alone other values that look like an old token', () => {
    const document = (config) => ({ note: 'old.id', users: [user('a', config)] });
    expect(load(withTokens(dump(document(old)), 'a', tokens))).toEqual(document(tokens));
  });
});
