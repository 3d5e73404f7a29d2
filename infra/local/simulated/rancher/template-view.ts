import { isObject } from '../../../../shared/model/json.ts';
import { schemaOf } from './schemas.ts';
import { hasPassed, type RancherState, type StoredTemplate, type Values } from './state.ts';

/** A template as Rancher returns it: without passwords, and without the block of a driver that is inactive. */
export function templateView(state: RancherState, id: string, template: StoredTemplate): Values {
  const { values, createdAt, writtenAt, removedAt } = template;
  const shown = Object.entries(values).flatMap(([key, value]) => {
    if (!key.endsWith('Config')) return value === '' || value === null ? [] : [[key, value]];
    const schema = schemaOf(state, key.toLowerCase());
    if (!schema || !isObject(value)) return [];
    const fields = Object.entries(schema).filter(([, { type }]) => type !== 'password');
    return [[key, Object.fromEntries(fields.map(([name, field]) => [name, value[name] ?? field.default ?? null]))]];
  });
  const settled = hasPassed(state, writtenAt) ? 'active' : writtenAt === createdAt ? 'initializing' : 'updating';
  const current = removedAt === undefined ? settled : 'removing';
  const granted = hasPassed(state, createdAt, 0.5) && { ownerBindingsCreated: 'true' };
  return {
    cloudCredentialId: null,
    ...Object.fromEntries(shown),
    annotations: { ...(isObject(values.annotations) && values.annotations), ...granted },
    id,
    type: 'nodeTemplate',
    baseType: 'nodeTemplate',
    created: new Date(createdAt).toISOString().replace(/\.\d+/, ''),
    createdTS: createdAt,
    creatorId: 'user-x7k2p',
    state: current,
    transitioning: current === 'active' ? 'no' : 'yes',
    transitioningMessage: '',
  };
}
