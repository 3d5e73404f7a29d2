// Makes a release's next render: from its chart, or from Helm's record of it.
import { createHash, randomUUID } from 'node:crypto';
import { DavitError, hasCode, someOf } from '../../model/errors.ts';
import { inOrder, isSameJson, type JsonObject, stringifyJson } from '../../model/json.ts';
import { splitMemberName } from '../../model/names.ts';
import type { RenderContext, RenderInputs } from '../../model/rendering.ts';
import type { Chart } from '../../model/resource.ts';
import { Masker } from '../../model/sensitive.ts';
import type { Cluster } from '../kubernetes/api/cluster.ts';
import { idOf } from '../kubernetes/object-id.ts';
import { isWithHelm, readRecord } from './records.ts';
import { fingerprintOf } from './render/fingerprint.ts';
import type { RenderRequest, RenderResult } from './render/request.ts';
import { longestReleaseName, type ReleaseProperties, releaseNamePattern } from './schema.ts';
import { type ChartRender, contentsOf, type Place, secretValuesIn } from './stored-render.ts';
import { type Values, valuesOf } from './values.ts';

type Context = RenderContext<ChartRender>;

export function placeOf({ name, namespace = 'default' }: ReleaseProperties, resource: string): Place {
  const fallback = splitMemberName(resource)?.key ?? resource;
  if (name || (fallback.length <= longestReleaseName && releaseNamePattern.test(fallback))) {
    return { name: name ?? fallback, namespace };
  }
  const cause = `properties.name: is required, as Helm does not allow ${fallback} as a release's name.`;
  throw new DavitError(
    'InvalidRequest',
    `${cause} Give up to ${longestReleaseName} lower-case letters, digits and "-".`,
  );
}

const sourceOf = ({ repository, chart, version, archive }: ReleaseProperties) =>
  archive ?? stringifyJson([repository, chart, version]);

function digestOfInputs(properties: ReleaseProperties, { values, set, setSensitive }: Values, inputs: RenderInputs) {
  const all = [placeOf(properties, inputs.resource), properties.skipCrds ?? false, values, set, setSensitive];
  return inputs.access.digest(stringifyJson(inOrder(all)) + sourceOf(properties));
}

export async function isCurrent(properties: ReleaseProperties, render: ChartRender, inputs: RenderInputs) {
  return render.inputs === (await digestOfInputs(properties, await valuesOf(properties, inputs.resolve), inputs));
}

/** What a chart gets for a secret reference when it may see no secret. */
const placeholder = 'sensitive-placeholder';

export async function renderRelease(
  cluster: Cluster,
  properties: ReleaseProperties,
  context: Context,
): Promise<ChartRender> {
  const { access, visible } = context;
  const place = placeOf(properties, context.resource);
  // A reference is resolved even so, for a plan to tell of one that an apply could not resolve.
  const actual = await valuesOf(properties, context.resolve);
  const values = visible ? await valuesOf(properties, async (all) => all.map(() => placeholder)) : actual;
  const inputs = await digestOfInputs(properties, actual, context);

  const fromHelm =
    context.previous && context.takeOver !== 'import' ? undefined : await takenOver(cluster, place, context);
  if (fromHelm && context.takeOver === 'import') return { ...fromHelm, inputs };
  const previous = context.previous ?? fromHelm;
  const upgrade = previous !== undefined && (context.installed || !previous.events.includes('install'));
  const revision = upgrade ? Math.max(context.revision + previous.lead, previous.revision + 1) : 1;

  const source = await access.digest(sourceOf(properties));
  const archive =
    properties.archive ?? (await archiveOf(properties, context, previous?.source === source ? previous : undefined));
  const { set, setSensitive } = values;
  const request = { ...place, archive, revision, upgrade, skipCrds: properties.skipCrds ?? false, visible };
  const result = await invoke(context, values, {
    ...request,
    values: values.values,
    set,
    setSensitive,
    cluster: cluster.client.lend(),
  });
  const rendered = await contentsOf(cluster, place, result).catch(maskedError(values));
  checkNames(rendered, values);

  // The chart and the values that Helm installed need no new render, which would only change their random values.
  const isRecorded = !context.refetch && previous?.fromRecord && isAsRecorded(previous, result);
  const contents = isRecorded ? { objects: previous.objects, hooks: previous.hooks, crds: rendered.crds } : rendered;
  if (fromHelm && !isRecorded) warnOfDropped(context, fromHelm, rendered);

  const lookedUp = result.lookedUp.filter((value) => value.length >= 8 && !value.startsWith('-----BEGIN CERTIFICATE'));
  const secrets = [...new Set([...values.secrets, ...lookedUp, ...(previous?.secrets ?? [])])].slice(0, maxSecrets);
  const digest = `sha256:${createHash('sha256').update(Buffer.from(archive, 'base64')).digest('hex')}`;
  return {
    ...place,
    ...contents,
    id: randomUUID(),
    chart: { ...chartOf(result.metadata), digest },
    events: [
      ...(isRecorded ? [] : [upgrade ? ('upgrade' as const) : ('install' as const)]),
      ...(fromHelm?.events ?? []),
    ],
    notes: new Masker([...secrets, ...secretValuesIn(rendered)]).text(result.notes),
    secrets,
    approximate: warnIfApproximate(context, values, result),
    revision: isRecorded ? previous.revision : revision,
    lead: (isRecorded ? previous.revision : revision) - context.revision,
    inputs,
    source,
    archive: properties.archive ? undefined : archive,
    metadata: result.metadata,
    config: result.config,
  };
}

function isAsRecorded(record: Omit<ChartRender, 'inputs'>, { metadata, config, fingerprint }: RenderResult): boolean {
  const { name, version } = record.chart;
  const isEdited = record.fingerprint !== undefined && record.fingerprint !== fingerprint;
  return !isEdited && isSameJson([name, version, record.config], [metadata.name, metadata.version, config]);
}

/** The newest come first, so what is dropped is from long ago. */
const maxSecrets = 500;

const chartOf = ({ name, version, appVersion }: JsonObject): Chart => ({
  name: String(name),
  version: String(version),
  appVersion: appVersion === undefined ? undefined : String(appVersion),
});

/** The release as Helm has it, if Helm has it. */
async function takenOver(
  cluster: Cluster,
  place: Place,
  context: Context,
): Promise<Omit<ChartRender, 'inputs'> | undefined> {
  const { takeOver, revision } = context;
  // A connection that may not list Secrets cannot see the records. Helm's objects are then refused one by one.
  const unlessDenied = (error: unknown) =>
    hasCode(error, 'AccessDenied') && takeOver === 'refuse' ? false : Promise.reject(error);
  if (takeOver !== 'import' && !(await isWithHelm(cluster, place).catch(unlessDenied))) return undefined;
  if (takeOver === 'refuse') {
    const release = `${place.namespace}/${place.name}`;
    const advice = `Take it over with "davit import ${context.resource} --type helm_release --id ${release}", or with adopt (--adopt).`;
    throw new DavitError('AlreadyExists', `Helm manages the release ${release}. ${advice}`);
  }

  const { version, chart, config = {}, manifest = '', hooks = [], info } = await readRecord(cluster, place);
  const contents = await contentsOf(cluster, place, { manifest, hooks, crds: [] });
  return {
    ...place,
    ...contents,
    id: randomUUID(),
    chart: chartOf(chart.metadata),
    events: ['take-over'],
    notes: context.visible ? '' : new Masker(secretValuesIn(contents)).text(info?.notes ?? ''),
    secrets: [],
    revision: version,
    lead: version - revision,
    metadata: chart.metadata,
    config,
    fromRecord: true,
    fingerprint: fingerprintOf(chart, config),
  };
}

/** A range of versions is resolved once. Later renders use the same archive, until the source changes or is fetched again. */
async function archiveOf(
  properties: ReleaseProperties,
  context: Context,
  pinned?: Pick<ChartRender, 'archive'>,
): Promise<string> {
  if (pinned?.archive && !context.refetch) return pinned.archive;
  const { resource, repositories, access } = context;
  const { credential, signal, warn } = access;
  const { fetchChart } = await import('./sources/fetch-chart.ts');
  return (await fetchChart(properties, { resource, repositories, credential, signal, warn })).archive.toString(
    'base64',
  );
}

async function invoke(
  { invokeRenderer, access }: Context,
  values: Values,
  request: RenderRequest,
): Promise<RenderResult> {
  const result = (await invokeRenderer(request, access.signal).catch(maskedError(values))) as RenderResult;
  for (const warning of result.warnings) access.warn(new Masker(values.secrets).text(warning));
  return result;
}

const maskedError =
  ({ secrets }: Values) =>
  (error: unknown): never => {
    throw error instanceof DavitError
      ? new DavitError(error.code, new Masker(secrets).text(error.message), error.delay)
      : error;
  };

/** An ID is shown everywhere, and cannot be masked. */
function checkNames({ objects, hooks }: Pick<ChartRender, 'objects' | 'hooks'>, { secrets }: Values): void {
  const masker = new Masker(secrets.filter((secret) => secret.length >= 8 && secret !== placeholder));
  const ids = [...objects, ...hooks.map(({ object }) => object)].map(idOf);
  const revealing = ids.find((id) => masker.text(id) !== id);
  if (!revealing) return;
  const cause = `The chart puts a sensitive value into the name of ${masker.text(revealing)}, where it cannot be masked.`;
  throw new DavitError('InvalidRequest', `${cause} Give it as an ordinary value.`);
}

function warnOfDropped(
  { access }: Context,
  before: Pick<ChartRender, 'objects'>,
  after: Pick<ChartRender, 'objects'>,
): void {
  const declared = new Set(after.objects.map(idOf));
  const dropped = before.objects.map(idOf).filter((id) => !declared.has(id));
  if (dropped.length === 0) return;
  access.warn(
    `Helm's release also has ${someOf(dropped)}, which nothing will manage. To have that pruned, import the release first.`,
  );
}

function warnIfApproximate(
  { visible, access }: Context,
  { refers }: Values,
  { hidden }: RenderResult,
): true | undefined {
  const missed = [...(visible && refers ? ['the secrets that its values refer to'] : []), ...hidden];
  if (missed.length === 0) return undefined;
  const advice = `For an exact plan, set showForeignValues on the connection ${access.connection}.`;
  access.warn(`This plan is approximate: the chart was rendered without ${someOf(missed, 5)}. ${advice}`);
  return true;
}
