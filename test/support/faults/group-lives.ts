// A group whose members depend on each other, and whose update renames one and removes another.
import { deletion, type Lives, ofManifests, type Step } from './lives.ts';

/** The calls that no plain resource makes. The group function polls on a timer, so only its first reads are certain. */
const only =
  /: group (?!BatchGetItem operation #(\d\d|[4-9])|GetItem operation #(\d\d|[3-9]))|finish (BatchGetItem resource|PutItem blob)/;

function ofGroup(world, life: string) {
  const { step, live } = ofManifests(world, life, 'clusterroles', 'configmaps');
  const member = (leaves, more = {}) => {
    const { type, properties } = step('', leaves).body;
    return { type, properties, ...more };
  };
  const outputs = { value: { path: '/metadata/labels/value' } };
  const declaring = (verb: string, leaves, resources): Step => ({
    verb,
    leaves,
    // One member at a time keeps the order of the calls the same in each run.
    body: { type: 'davit_group', properties: { parallel: 1, resources } },
  });
  const source = (value: string) => member({ role: value }, { outputs });
  const reader = member({ map: '{{davit:source.value}}' });
  const steps = [
    declaring('create', { role: '1', map: '1' }, { source: source('1'), reader }),
    declaring('rename', { role: '1', map: '1' }, { source: source('1'), renamed: reader }),
    declaring('remove', { role: '2' }, { source: source('2') }),
    deletion,
  ];
  return { live, steps, only };
}

export const groupLives: Lives = { group: ofGroup };
