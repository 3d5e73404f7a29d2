// A release with hooks. Its steps also check that no Job runs twice, however the operation was disturbed.
import { expect } from 'vitest';
import { configMap } from '../objects.ts';
import { hook, job } from '../releases.ts';
import { deletion, type Lives, ofManifests, type Step } from './lives.ts';

const life = '{{ .Release.Name }}';
const events = ['pre-install', 'post-upgrade', 'pre-rollback', 'pre-delete'];

/** A Job with nothing to complete succeeds as soon as the controller sees it, which spares the wait for a pod. */
function jobOn(event: string) {
  const { metadata, ...rest } = job('hook', undefined, { completions: 0 });
  return hook({ ...rest, metadata: { name: `${life}-${event}`, labels: { life } } }, event, 0, 'hook-succeeded');
}

const templates = [
  configMap('', {}, { name: `${life}.map`, labels: { life, value: '{{ .Values.value }}' } }),
  ...events.map(jobOn),
];

/** The calls that a manifest does not make: those of the render and of the hooks, and the writes that record them. */
const only =
  /Invoke|GET \/(version|apis|apis\/batch\/v1) #1|\/(secrets|jobs)|(create|finish) PutItem|install: plan PutItem/;

export const chartLives: Lives = {
  async chart(world, name) {
    const { cluster, namespace, charts } = world;
    const { release } = charts.chart(templates);
    const { live } = ofManifests(world, name, 'configmaps');
    const jobs = `/apis/batch/v1/namespaces/${namespace}/jobs?labelSelector=life%3D${name}`;
    const { resourceVersion } = (await cluster.get(jobs)).metadata;

    async function eachRanOnce() {
      const { text } = await cluster.send(
        'GET',
        `${jobs}&watch=true&timeoutSeconds=1&resourceVersion=${resourceVersion}`,
      );
      const seen = text.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
      const made = seen.flatMap(({ type, object }) => (type === 'ADDED' ? object.metadata.name : []));
      expect(made, 'Jobs that ran').toEqual(events.map((event) => `${name}-${event}`));
      expect((await cluster.get(jobs)).items, 'Jobs that are left').toEqual([]);
    }

    const step = (verb: string, value: string): Step => ({
      verb,
      body: release(namespace, { name, values: { value } }),
      leaves: { map: value },
    });
    const steps: Step[] = [
      step('install', 'one'),
      step('upgrade', 'two'),
      { verb: 'go back', action: 'rollback', body: {}, leaves: { map: 'one' } },
      { ...deletion, check: eachRanOnce },
    ];
    // The entrances are those of a manifest, and how often a Job is polled depends on its controller.
    return { live, steps, only };
  },
};
