import { type CustomResource, type Duration, Names, type RemovalPolicy, Token } from 'aws-cdk-lib';
import type { Asset } from 'aws-cdk-lib/aws-s3-assets';
import type { Construct } from 'constructs';
import * as z from 'zod';
import { readInput } from '../../../shared/model/input/read-input.ts';
import { longestReleaseName, releaseSchema } from '../../../shared/providers/helm/schema.ts';
import { Davit } from '../davit.ts';
import { checkValue } from './check.ts';
import { DavitResource, ownProps, type ResourceProps } from './resource.ts';
import { type Substitutions, wireText } from './substitutions.ts';

/** The props of the CDK's own `HelmChart`, with `davit` in place of `cluster`. */
export interface HelmChartProps extends ResourceProps {
  /** The chart's name in `repository`, or its URL. Give this or `chartAsset`. */
  readonly chart?: string;
  /** A chart's folder or its .tgz. */
  readonly chartAsset?: Asset;
  /** An https:// repository. For oci://, the whole reference, with the chart's name. */
  readonly repository?: string;
  /** A version or a range. Default: the newest stable one. */
  readonly version?: string;
  /** Default: the last 53 characters of the construct's unique ID, in lower case. */
  readonly release?: string;
  /** Default: default. */
  readonly namespace?: string;
  readonly values?: { [key: string]: unknown };
  /** Wait until every object is ready. Default: false. */
  readonly wait?: boolean;
  /** For the whole of an install, upgrade or delete. Default: five minutes. */
  readonly timeout?: Duration;
  /** Waits, so that CloudFormation rolls back a release that does not become ready. Default: false. */
  readonly atomic?: boolean;
  /** Default: true. */
  readonly createNamespace?: boolean;
  /** Leave out the chart's crds/ folder. Default: false. */
  readonly skipCrds?: boolean;
  /** Default: destroy. */
  readonly removalPolicy?: RemovalPolicy;
}

const [text, flag] = [z.string().min(1).optional(), z.boolean().optional()];
const propsSchema = z.strictObject({
  ...{ chart: text, repository: text, version: text, release: text, namespace: text, removalPolicy: text },
  ...{ wait: flag, atomic: flag, createNamespace: flag, skipCrds: flag },
  // Listed only so that a misspelling gets a suggestion.
  ...{ chartAsset: flag, timeout: flag, values: flag },
});

function sourceOf({ chart, chartAsset, repository, version }: HelmChartProps) {
  if (chartAsset) {
    if (chart || repository || version)
      throw new Error('chartAsset: cannot be given with chart, repository or version.');
    return {};
  }
  if (repository?.startsWith('oci://')) return { chart: repository, version };
  if (!chart) throw new Error('props: needs either chart or chartAsset.');
  if (repository || chart.includes('://') || Token.isUnresolved(chart)) return { chart, repository, version };
  throw new Error('repository: is required with the name of a chart. For a folder or a .tgz, use chartAsset.');
}

const content = (props: HelmChartProps) => (scope: Construct, substitutions: Substitutions) => {
  if ('cluster' in props)
    throw new Error('cluster: is not a prop here. Pass davit, and connection if there are several.');
  // These three are kept from the schema, because they may be or hold constructs, which refer to the whole app.
  const { chartAsset, timeout: _timeout, values, ...rest } = ownProps(props);
  const own = readInput(propsSchema, rest, 'props');
  const release = {
    name: own.release ?? Names.uniqueId(scope).slice(-longestReleaseName).toLowerCase(),
    namespace: own.namespace ?? 'default',
    createNamespace: own.createNamespace ?? true,
    ...sourceOf(props),
    values,
    skipCrds: own.skipCrds,
    wait: own.atomic || (own.wait ?? false),
  };
  const properties = substitutions.extract(release, 'props');
  // The custom resource takes an asset's `chart` from its Chart.yaml.
  checkValue(releaseSchema, { chart: 'asset', ...(properties as object) }, 'props');
  return { Type: 'helm_release', Properties: wireText(properties), ChartS3Uri: chartAsset?.s3ObjectUrl };
};

function withTimeouts(props: HelmChartProps): HelmChartProps {
  const limit = `${props.timeout?.toSeconds() ?? 300}s`;
  const timeouts = { create: limit, update: limit, delete: limit, ...props.options?.timeouts };
  return { ...props, options: { ...props.options, timeouts } };
}

/** A release of a Helm chart. */
export class HelmChart extends DavitResource {
  constructor(scope: Construct, id: string, props: HelmChartProps) {
    super(scope, id, withTimeouts(props), content(props));
    if (props.removalPolicy) (this.node.defaultChild as CustomResource).applyRemovalPolicy(props.removalPolicy);
    if (props.davit instanceof Davit) props.davit.enableHelm();
  }
}
