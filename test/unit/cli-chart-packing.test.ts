import { createHash, randomBytes } from 'node:crypto';
import { chmodSync, mkdtempSync, rmSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { create } from 'tar';
import { afterAll, describe, expect, it } from 'vitest';
import { readLocalChart } from '../../cli/input/local-chart.ts';
import { maxArchiveBytes } from '../../shared/providers/helm/limits.ts';
import { packFiles } from '../../shared/providers/helm/pack.ts';
import { chartYaml, filesInArchive, folderWith } from '../support/chart-files.ts';

const parent = mkdtempSync(join(tmpdir(), 'davit-charts-'));
afterAll(() => rmSync(parent, { recursive: true }));

const chartWith = (files = {}) => folderWith(parent, { 'Chart.yaml': chartYaml, ...files });
const packed = (folder: string) => filesInArchive(readLocalChart(folder).archive);

describe("a chart's folder", () => {
  it('is packed whole, under the name in its Chart.yaml', () => {
    const files = { 'templates/a.yaml': 'a', 'files/ü ñ.txt': '', [`${'long/'.repeat(60)}${'n'.repeat(120)}`]: 'b' };
    const folder = chartWith(files);
    expect(readLocalChart(folder).chart).toBe('shop');
    expect(packed(folder)).toEqual({ 'Chart.yaml': chartYaml, ...files });
  });

  it('gives the same bytes whatever the place, order, times and modes of its files', () => {
    const [one, other] = [chartWith({ 'a/b': '1', 'a.b': '2' }), chartWith({ 'a.b': '2', 'a/b': '1' })];
    utimesSync(join(other, 'a.b'), 1, 1);
    chmodSync(join(other, 'a/b'), 0o755);
    expect(readLocalChart(`${other}/`)).toEqual(readLocalChart(one));
  });

  it('gives the bytes that earlier releases gave, so that an upgrade of Davit renders nothing again', () => {
    const { archive } = readLocalChart(chartWith({ 'templates/a.yaml': 'kind: ConfigMap\n'.repeat(100) }));
    expect(createHash('sha256').update(archive).digest('hex')).toMatchInlineSnapshot(
      `"ab5861621dfc33b5fa8f785b0f815f281c5841d867c66156cf2861feafd9bffd"`,
    );
  });

  const everything = ['a.md', 'B.MD', 'ci', 'docs/a.md', 'docs/ci/x.txt', 'templates/a.yaml', 'templates/x/.swp'];
  it.each([
    ['# *.md\n\n', []],
    ['\uFEFF  *.md \r\n', ['a.md', 'docs/a.md']],
    ['/*.md', ['a.md']],
    ['ci', ['ci', 'docs/ci/x.txt']],
    ['ci/', ['docs/ci/x.txt']],
    ['docs/*.md', ['docs/a.md']],
    ['ci/x.txt', []],
    ['[A-C].??', ['B.MD']],
    ['!*.*', ['ci', 'docs/a.md', 'docs/ci/x.txt', 'templates/a.yaml', 'templates/x/.swp']],
  ])('leaves out what Helm does for the .helmignore %j', (rules, leftOut) => {
    const files = Object.fromEntries([...everything, 'templates/.swp'].map((path) => [path, '']));
    const kept = Object.keys(packed(chartWith({ ...files, '.helmignore': rules })));
    expect(everything.filter((path) => !kept.includes(path))).toEqual(leftOut);
    expect(kept).not.toContain('templates/.swp');
  });

  it('holds what its links point to', () => {
    const [folder, library] = [chartWith(), folderWith(parent, { 'a.tpl': 'shared' })];
    symlinkSync(library, join(folder, 'library'));
    symlinkSync(join(library, 'a.tpl'), join(folder, 'b.tpl'));
    expect(packed(folder)).toMatchObject({ 'library/a.tpl': 'shared', 'b.tpl': 'shared' });
  });

  it.each([
    ['.', /link: links to a folder that holds it/],
    ['missing', /link: is a link to nothing/],
  ])('is refused with a link to %j, unless that is ignored', (target, cause) => {
    const folder = chartWith();
    symlinkSync(target, join(folder, 'link'));
    expect(() => readLocalChart(folder)).toThrow(cause);
    writeFileSync(join(folder, '.helmignore'), 'link');
    expect(Object.keys(packed(folder))).toEqual(['.helmignore', 'Chart.yaml']);
  });

  it.each([
    [{ '.helmignore': 'a\n**/b' }, /\.helmignore:2: Helm does not support \*\*/],
    [{ '.helmignore': '*.md\n!keep.md' }, /\.helmignore: leaves out Chart\.yaml/],
    [{ 'Chart.yaml': 'version: 1.0.0' }, /Chart\.yaml: has no name/],
    [{ 'Chart.yaml': 'name: a\nb: [' }, /Chart\.yaml:\d+:\d+: /],
    [{ noise: randomBytes(maxArchiveBytes + 1) }, /over the limit of 4 MiB when packed.*\.helmignore/],
  ])('is refused with the cause, case %#', (files, cause) => {
    expect(() => readLocalChart(chartWith(files))).toThrow(cause);
  });

  it('is refused unread if it is huge', () => {
    const folder = chartWith({ huge: '' });
    truncateSync(join(folder, 'huge'), 2 ** 33);
    expect(() => readLocalChart(folder)).toThrow(/over the limit of 100 MiB when unpacked/);
  });
});

it('gives back any files that it packed, in whatever order they came', () => {
  const part = fc.string({
    unit: fc.constantFrom('a', 'Z', ' ', '-', 'ü', '語'),
    minLength: 1,
    maxLength: 70,
    size: 'max',
  });
  const path = fc.array(part, { minLength: 1, maxLength: 5 }).map((parts) => parts.join('/'));
  const text = fc.constantFrom(0, 1, 511, 512, 513).map((length) => 'x'.repeat(length));
  const property = fc.property(fc.dictionary(path, text, { maxKeys: 5 }), (some) => {
    const texts = { ...some, 'Chart.yaml': chartYaml };
    const files = Object.entries(texts).map(([path, text]) => ({
      path,
      size: text.length,
      read: () => Buffer.from(text),
    }));
    const { archive } = packFiles(files, 'chart');
    expect(filesInArchive(archive)).toEqual(texts);
    expect(packFiles(files.toReversed(), 'chart').archive).toBe(archive);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

describe('a .tgz', () => {
  const tgzOf = (files): Buffer =>
    create({ gzip: true, sync: true, cwd: folderWith(parent, files) }, Object.keys(files)).read();
  const read = (content) => readLocalChart(join(folderWith(parent, { 'a.tgz': content }), 'a.tgz'));

  it("is sent as it is, under its own name and not a subchart's", () => {
    const tgz = tgzOf({ 'x/charts/db/Chart.yaml': 'name: db', 'x/Chart.yaml': chartYaml });
    expect(read(tgz)).toEqual({ chart: 'shop', archive: tgz.toString('base64') });
  });

  it.each([
    ['text', chartYaml, /is not a whole \.tgz/],
    ['cut short', tgzOf({ 'x/Chart.yaml': chartYaml }).subarray(0, 60), /is not a whole \.tgz/],
    ['no tar', gzipSync('a'.repeat(2000)), /has no Chart\.yaml/],
    ['no chart', tgzOf({ 'x/a': '' }), /has no Chart\.yaml/],
    ['too large', Buffer.alloc(maxArchiveBytes + 1), /over the limit of 4 MiB/],
  ])('is refused if it is %s', (_, content, cause) => {
    expect(() => read(content)).toThrow(cause);
  });
});
