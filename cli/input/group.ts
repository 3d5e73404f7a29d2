// Turns a group's file into what the server takes: content in place of every path.
import { DavitError, hasCode, problemsError } from '../../shared/model/errors.ts';
import type { Document } from '../../shared/model/input/documents.ts';
import type { Json, JsonObject } from '../../shared/model/json.ts';
import { localChartPath, possibleChartPath } from './chart.ts';
import { connectionsOf, holdsPlaceholder, pathOn } from './group-paths.ts';
import { manifestOf, memberFilesIn } from './member-files.ts';
import { asBlock, overlay, propertiesOf, valueAt, without } from './options.ts';

interface Reading {
  group: JsonObject;
  folder: string;
  read: ReturnType<typeof memberFilesIn>;
  problems: Set<string>;
}

/** Notes the problems of `step` under their place and goes on, so that all are reported together. */
async function attempt<Result>({ problems }: Reading, place: string, step: () => Result | Promise<Result>) {
  try {
    return await step();
  } catch (error) {
    if (!hasCode(error, 'InvalidRequest', 'ServiceLimitExceeded')) throw error;
    const several = /^\d+ problems:\n/.test(error.message);
    for (const problem of several ? error.message.split('\n- ').slice(1) : [error.message]) {
      problems.add(`${place}: ${problem}`);
    }
    return undefined;
  }
}

/** Fills in the placeholders of a path. */
type Fill = (path: string) => string;

/** A member's `properties`, or its `propertiesOn` if one of its paths has a placeholder. */
async function propertiesFor(
  { member, paths, place }: { member: JsonObject; paths: string[]; place: string },
  reading: Reading,
  build: (fill: Fill) => Promise<JsonObject>,
): Promise<JsonObject> {
  const { group } = reading;
  if (!paths.some(holdsPlaceholder)) return { properties: await attempt(reading, place, () => build((path) => path)) };
  const entries: [string, Json | undefined][] = [];
  for (const connection of (await attempt(reading, place, () => connectionsOf(member, group))) ?? []) {
    entries.push([connection, await attempt(reading, place, () => build((path) => pathOn(connection, path, group)))]);
  }
  return { propertiesOn: Object.fromEntries(entries) };
}

function pathsIn(member: JsonObject, source: 'files' | 'kustomize'): string[] {
  const refusal = (message: string) => new DavitError('InvalidRequest', message);
  const rivals = [source === 'files' ? 'kustomize' : 'files', 'properties', 'propertiesOn'];
  if (valueAt(member, 'type') !== 'kubernetes_manifest') rivals.push('type');
  const rival = rivals.find((key) => valueAt(member, key) != null);
  if (rival) throw refusal(`cannot be used with ${rival}. Drop one of them.`);

  const given = valueAt(member, source);
  const paths = source === 'files' && Array.isArray(given) ? given : [given];
  if (paths.length > 0 && paths.every((path) => typeof path === 'string')) return paths;
  const wanted = source === 'files' ? 'a path or a list of paths' : 'the path of one folder';
  throw refusal(`must be ${wanted}. Quote a path that has a placeholder.`);
}

async function withManifest(member: JsonObject, source: 'files' | 'kustomize', place: string, reading: Reading) {
  const paths = await attempt(reading, place, () => pathsIn(member, source));
  if (!paths) return member;
  const properties = await propertiesFor({ member, paths, place }, reading, async (fill) => {
    const found: (Document[] | undefined)[] = [];
    for (const path of paths) found.push(await attempt(reading, place, () => reading.read[source](fill(path))));
    if (!found.every((documents) => documents !== undefined)) return {};
    return { manifest: manifestOf(found.flat()), namespace: valueAt(member, 'namespace') };
  });
  return overlay(without(member, source, 'namespace'), { type: 'kubernetes_manifest', ...properties });
}

async function withChart(member: JsonObject, place: string, reading: Reading): Promise<JsonObject> {
  const chart = possibleChartPath(member);
  if (chart === undefined) return member;
  const declared = propertiesOf(member);
  const properties = await propertiesFor({ member, paths: [chart], place }, reading, async (fill) => {
    const path = localChartPath(fill(chart), reading.folder);
    return path === undefined ? declared : overlay(declared, { ...(await reading.read.chart(path)) });
  });
  return { ...without(member, 'properties'), ...properties };
}

function readMember(member: JsonObject, place: string, reading: Reading): Promise<JsonObject> {
  const source = (['files', 'kustomize'] as const).find((key) => valueAt(member, key) != null);
  if (source) return withManifest(member, source, `${place}.${source}`, reading);
  return withChart(member, `${place}.properties.chart`, reading);
}

/** Reads what the members name, relative to `folder`. Whatever else is wrong with the group is left for the server. */
export async function withMemberFiles(group: JsonObject, folder: string): Promise<JsonObject> {
  const properties = propertiesOf(group);
  const members = Object.entries(asBlock(valueAt(properties, 'resources')) ?? {});
  if (members.length === 0) return group;

  const reading: Reading = { group, folder, read: memberFilesIn(folder), problems: new Set() };
  const entries: [string, Json | undefined][] = [];
  for (const [key, given] of members) {
    const member = asBlock(given);
    entries.push([key, member ? await readMember(member, `properties.resources.${key}`, reading) : given]);
  }
  if (reading.problems.size > 0) throw problemsError([...reading.problems]);
  const resources = Object.fromEntries(entries);
  return { ...without(group, 'properties'), properties: { ...without(properties, 'resources'), resources } };
}
