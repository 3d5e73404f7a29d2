import { mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import type { ApplyFlags } from '../../cli/flags.ts';
import { readDeclaration } from '../../cli/input/declaration.ts';
import { buildKustomization } from '../../cli/input/kustomize.ts';
import { limits } from '../../shared/model/limits.ts';

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'davit-cli-'));
});
afterEach(() => {
  vi.restoreAllMocks();
  rmSync(folder, { recursive: true });
});

function file(name: string, content: string | Buffer): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o755 });
  return path;
}

function pipeIn(text: string): void {
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from([Buffer.from(text)]) as typeof process.stdin);
}

const configMap = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const request = (flags: ApplyFlags) => readDeclaration('shop', flags);

async function manifestSent(flags: ApplyFlags): Promise<string> {
  const { declaration } = await request(flags);
  return (declaration as { properties: { manifest: string } }).properties.manifest;
}

async function namesSent(flags: ApplyFlags): Promise<string[]> {
  return JSON.parse(await manifestSent(flags)).items.map((item: { metadata: { name: string } }) => item.metadata.name);
}

describe('bare manifests', () => {
  it('go as one List, keeping the stored options', async () => {
    const filename = [file('a.yaml', configMap('a'))];
    expect(await request({ filename, namespace: 'web', connection: 'lab', adopt: true })).toEqual({
      keepOptions: true,
      diagnose: expect.any(Function),
      declaration: {
        type: 'kubernetes_manifest',
        connection: 'lab',
        properties: { namespace: 'web', manifest: expect.stringContaining('"kind":"List"') },
        options: { adopt: true },
      },
    });
  });

  it("are read from a folder's manifest files, sorted, and from subfolders only with -R", async () => {
    file('b.YML', configMap('b'));
    file('a.json', '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}');
    file('README.md', ': not YAML [');
    file('disabled.yaml', '# nothing here\n');
    file('sub/c.yaml', configMap('c'));
    expect(await namesSent({ filename: [folder] })).toEqual(['a', 'b']);
    expect(await namesSent({ filename: [folder], recursive: true })).toEqual(['a', 'b', 'c']);
  });

  it('are read from standard input and from UTF-16 files together', async () => {
    pipeIn(configMap('piped'));
    const wide = file('wide.yaml', Buffer.from(`\ufeff${configMap('wide')}`, 'utf16le'));
    expect(await namesSent({ filename: [wide, '-'] })).toEqual(['wide', 'piped']);
  });

  it('keep 64-bit integers exact', async () => {
    const filename = [file('a.yaml', `${configMap('a')}spec:\n  n: 9223372036854775807\n`)];
    expect(await manifestSent({ filename })).toContain(':9223372036854775807');
  });

  it('include the example', async () => {
    expect(await namesSent({ filename: ['examples/hello.yaml'] })).toEqual(['hello', 'page', 'web', 'web']);
  });
});

describe('refused input', () => {
  it('has every broken file named with its line and column', async () => {
    const filename = [file('a.yaml', 'a: [1\nb: 2\n'), file('b.yaml', 'a: "x\n')];
    await expect(request({ filename })).rejects.toThrow(/a\.yaml:\d+:\d+: .*b\.yaml:\d+:\d+: /s);
  });

  it.each(['', '# built nothing\n---\n'])('includes a pipe holding %j among good files', async (text) => {
    pipeIn(text);
    const filename = [file('a.yaml', configMap('a')), '-'];
    await expect(request({ filename })).rejects.toThrow('standard input: is empty');
  });

  it.each<[string, () => string[], RegExp]>([
    ['a missing file', () => [join(folder, 'no.yaml')], /no\.yaml: there is no such file/],
    ['a folder without manifests', () => [dirname(dirname(file('sub/a.yaml', '')))], /holds no .*add -R/],
    ['a kustomization', () => [dirname(file('kustomization.yaml', 'resources: []'))], /"-k /],
    ['standard input twice', () => ['-', '-'], /only once/],
    ['a file of comments', () => [file('a.yaml', '# nothing')], /no objects/],
    ['an empty file among good ones', () => [file('a.yaml', configMap('a')), file('b.yaml', '')], /b\.yaml: is empty/],
    ['a Secret without its kind', () => [file('a.yaml', 'metadata: {name: a}\ntype: Opaque')], /a\.yaml:1: .*kind/],
    ['a resource among manifests', () => [file('a.yaml', `${configMap('a')}---\ntype: t`)], /the only document/],
  ])('includes %s', async (_, filename, message) => {
    await expect(request({ filename: filename() })).rejects.toThrow(message);
  });

  it('includes files that pass the size limit only together', async () => {
    const filename = [file('a.yaml', ''), file('b.yaml', '')];
    for (const path of filename) truncateSync(path, limits.unpackedBytes / 2 + 1);
    await expect(request({ filename })).rejects.toThrow(/b\.yaml: the input is over the limit of 32 MiB/);
  });
});

describe('a resource document', () => {
  it('is sent as it is', async () => {
    const sent = await request({ filename: [file('r.yaml', 'Type: t\nProperties: { a_b: 1 }')] });
    expect(sent).toEqual({ declaration: { Type: 't', Properties: { a_b: 1 } } });
  });

  it('has flags laid over the options file, and that over its own options, in any spelling', async () => {
    const filename = [file('r.yaml', 'type: t\nOptions: [{ on_failure: keep, Protect: true, drift: "off" }]')];
    const options = file('options.yaml', 'protect: false\nWait: true');
    expect((await request({ filename, options, rollback: true, wait: false })).declaration).toEqual({
      type: 't',
      options: { onFailure: 'rollback', protect: false, wait: false, drift: 'off' },
    });
  });

  it('takes -c and -n where it names neither', async () => {
    const filename = [file('r.yaml', 'type: t\nProperties: { Manifest: m }')];
    expect((await request({ filename, connection: 'lab', namespace: 'web' })).declaration).toEqual({
      type: 't',
      connection: 'lab',
      properties: { Manifest: 'm', namespace: 'web' },
    });
  });

  it.each<[string, ApplyFlags, RegExp]>([
    ['Connection: prod', { connection: 'lab' }, /connection is "prod", but -c says "lab"/],
    ['properties: { manifest: m, namespace: a }', { namespace: 'b' }, /namespace is "a", but -n says "b"/],
    ['properties: { rules: [] }', { namespace: 'b' }, /-n is for manifests/],
    ['options: fast', { adopt: true }, /options must be a mapping/],
  ])('with %s refuses %j', async (text, flags, message) => {
    await expect(request({ ...flags, filename: [file('r.yaml', `type: t\n${text}`)] })).rejects.toThrow(message);
  });
});

describe('-k', () => {
  const build = (target: string) => buildKustomization(target, { PATH: folder }).bytes.toString();

  it('prefers kustomize to kubectl, and passes the folder through no shell', () => {
    file('kubectl', '#!/bin/sh\necho "kubectl $1 $2"');
    expect(build('a b;$HOME')).toBe('kubectl kustomize a b;$HOME\n');
    file('kustomize', '#!/bin/sh\necho "kustomize $1 $2"');
    expect(build('-x')).toBe('kustomize build ./-x\n');
  });

  it('quotes a failed build, and uses none of its output', () => {
    file('kustomize', '#!/bin/sh\necho "kind: Half"; echo "no such base" >&2; exit 1');
    expect(() => build('app')).toThrow('"kustomize build app" failed:\nno such base');
  });

  it('says what to install', () => {
    expect(() => build('app')).toThrow('needs kustomize or kubectl');
  });
});
