import { DavitError } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Rendering } from '../../model/rendering.ts';
import { Masker } from '../../model/sensitive.ts';
import type { Cluster } from '../kubernetes/api/cluster.ts';
import { type KubernetesType, lifeCycle } from '../kubernetes/life-cycle.ts';
import { dnsLabel } from '../kubernetes/manifest/identity-problems.ts';
import { maskedObject } from '../kubernetes/manifest/mask.ts';
import { manifestOutputs } from '../kubernetes/manifest/type.ts';
import { idOf } from '../kubernetes/object-id.ts';
import { waitOption } from '../terraform-attributes.ts';
import { expandRelease } from './expand.ts';
import { hookGroups, runHooks } from './hooks/groups.ts';
import { maskProperties } from './mask.ts';
import { readRecord } from './records.ts';
import { isCurrent, placeOf, renderRelease } from './render-release.ts';
import { type ReleaseProperties, releaseNamePattern, releaseSchema } from './schema.ts';
import { type ChartRender, secretValuesIn } from './stored-render.ts';
import { releasesInTerraform } from './terraform.ts';
import { filledRelease } from './values.ts';

const rendering: Rendering<ReleaseProperties, Cluster, ChartRender> = {
  releaseOf(properties, resource) {
    const { namespace, name } = placeOf(properties, resource);
    return `${namespace}/${name}`;
  },
  isCurrent,
  render: renderRelease,
  // An older CRD may lack a version that objects are stored in by now. What is live may hold today's secrets.
  restored: (earlier, { crds, secrets }) => ({
    ...earlier,
    crds,
    secrets: [...new Set([...earlier.secrets, ...secrets])],
  }),
  documents: ({ crds, objects, hooks }, masked, sensitive) =>
    new Map(
      [...hooks.map(({ object }) => object), ...crds, ...objects].map((object): [string, JsonObject] => [
        idOf(object),
        masked ? maskedObject(object, sensitive) : object,
      ]),
    ),
  hooks: hookGroups,
  notes: (render, sensitive) => new Masker(secretValuesIn(render, sensitive)).text(render.notes),
  runHooks,
};

function identify(text: string): string {
  const [namespace = '', name = '', ...more] = text.split('/');
  if (more.length === 0 && dnsLabel.test(namespace) && releaseNamePattern.test(name)) return text;
  const form = 'Write NAMESPACE/RELEASE, as in ingress/ingress-nginx.';
  throw new DavitError('InvalidRequest', `${JSON.stringify(text.slice(0, 300))} is not a release's ID. ${form}`);
}

/** Helm's record does not say where the chart came from, so the properties have no repository. */
async function declare(cluster: Cluster, [id = '', another]: string[]): Promise<ReleaseProperties> {
  if (another) throw new DavitError('InvalidRequest', 'ids: a helm_release is one release.');
  const [namespace = '', name = ''] = id.split('/');
  const { chart, config } = await readRecord(cluster, { namespace, name });
  const values = config as ReleaseProperties['values'];
  return { name, namespace, chart: String(chart.metadata.name), version: String(chart.metadata.version), values };
}

export const releaseType: KubernetesType<ReleaseProperties> = {
  ...lifeCycle<ReleaseProperties>(manifestOutputs, { identify, declare }),
  name: 'helm_release',
  description: 'A Helm chart. Helm renders it, and Davit applies its objects and runs its hooks.',
  schema: releaseSchema,
  timeouts: { create: 600, update: 600, delete: 600 },
  options: waitOption,
  mask: maskProperties,
  takesSensitive: true,
  filled: filledRelease,
  expand: expandRelease,
  rendering,
  terraform: releasesInTerraform,
};
