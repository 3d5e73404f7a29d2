// Renders a chart exactly as `helm install` or `helm upgrade` would, by a dry run against a read-only view of the cluster.
import { DavitError } from '../../../model/errors.ts';
import { childOf, isObject, type JsonObject, parseObject } from '../../../model/json.ts';
import { unpackChart } from './archive.ts';
import { helmArguments, valuesText } from './arguments.ts';
import { type CrdFile, crdFilesOf, type DefinedKind, withUnparsedCrd } from './crds.ts';
import { fingerprintOf } from './fingerprint.ts';
import { withFolder } from './folder.ts';
import { addMarkers } from './markers.ts';
import { helmError, helmWarnings } from './messages.ts';
import { type Ending, findHelm, type Run, runHelm } from './program.ts';
import type { HelmHook, RenderRequest, RenderResult } from './request.ts';
import { confineSchemas } from './schema-references.ts';
import { ClusterReader } from './view/cluster-reader.ts';
import { serveView } from './view/server.ts';
import { sensitivePath, View } from './view/view.ts';

export interface RenderOptions {
  signal: AbortSignal;
  /** Where to look for helm. Default: `PATH`. */
  path?: string;
  /** How long one run of helm may take. Default: 30. */
  seconds?: number;
}

export async function render(request: RenderRequest, options: RenderOptions): Promise<RenderResult> {
  const { signal, seconds = 30 } = options;
  const files = unpackChart(Buffer.from(request.archive, 'base64'));
  const warnings = confineSchemas(files);
  const crds = request.skipCrds ? [] : crdFilesOf(files);
  const markers = addMarkers(
    files,
    crds.map(({ chart }) => chart),
  );
  const helm = await findHelm(options.path);
  const cluster = new ClusterReader(request.cluster, signal);

  return withFolder(files, async (folder) => {
    const run = { helm, folder, seconds, signal };
    const viewWith = (shown: CrdFile[]) => new View(request, cluster, () => kindsOf(shown), markers);
    let view = viewWith(crds);
    let ending = await dryRun(request, view, run);

    // Only a render shows which subcharts are enabled. If it saw a kind of a disabled one, it is done again without.
    const enabled = crds.filter(({ chart }) => view.rendered.has(chart));
    const served = new Set(kindsOf(enabled).map(keyOf));
    if (view.finished && [...view.discovery.added].some((kind) => !served.has(keyOf(kind)))) {
      view = viewWith(enabled);
      ending = await dryRun(request, view, run);
    }

    if (!ending.succeeded) throw withUnparsedCrd(helmError(ending.stderr, folder, view.lookups.refusedWith), crds);
    return {
      ...releaseIn(ending.stdout),
      crds: enabled.map(({ path, text }) => ({ path, text })),
      lookedUp: [...view.lookups.secretValues],
      hidden: [...view.lookups.hidden],
      warnings: [...warnings, ...helmWarnings(ending.stderr, folder)],
    };
  });
}

const kindsOf = (crds: CrdFile[]) => crds.flatMap(({ kinds }) => kinds);
const keyOf = ({ group, version, kind }: DefinedKind) => `${group}/${version}/${kind}`;

async function dryRun(request: RenderRequest, view: View, run: Omit<Run, 'args' | 'input' | 'env'>): Promise<Ending> {
  const server = await serveView(view);
  try {
    const args = helmArguments(request, (index) => server.origin + sensitivePath(index));
    const running = runHelm({ ...run, args, input: valuesText(request.values), env: server.env });
    view.discovery.prepare();
    return await running.finally(() => {
      // A cluster that cannot be read is the cause of whatever helm did next.
      if (server.failure) throw server.failure;
    });
  } finally {
    server.close();
  }
}

function releaseIn(
  output: string,
): Pick<RenderResult, 'metadata' | 'fingerprint' | 'manifest' | 'hooks' | 'notes' | 'config'> {
  const release = parseObject(output);
  const metadata = childOf(release?.chart, 'metadata');
  if (!release || !isObject(metadata)) {
    throw new DavitError('InternalFailure', 'helm did not print a release. Davit needs Helm 3.19 or Helm 4.');
  }
  const hooks = (release.hooks ?? []) as unknown as HelmHook[];
  return {
    metadata,
    fingerprint: fingerprintOf(release.chart, release.config ?? {}),
    manifest: String(release.manifest ?? ''),
    hooks: hooks.map(({ name, kind, path, manifest, events, weight, delete_policies }) => {
      return { name, kind, path, manifest, events, weight, delete_policies };
    }),
    notes: String(childOf(release.info, 'notes') ?? ''),
    config: (release.config ?? {}) as JsonObject,
  };
}
