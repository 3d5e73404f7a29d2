import { driverFlags } from './driver-flags.ts';
import { hasPassed, type RancherState } from './state.ts';

interface FieldSchema {
  type: string;
  default?: unknown;
  create: boolean;
  update: boolean;
}

type Schema = Record<string, FieldSchema>;

const typesBySign: Record<string, string> = { '?': 'boolean', '!': 'password', '[]': 'array[string]' };

const field = (type: string, fallback?: unknown): FieldSchema => ({
  type,
  default: fallback,
  create: true,
  update: true,
});

const fields = (type: string, names: string): Schema =>
  Object.fromEntries(names.split(' ').map((name) => [name, field(type)]));

function driverSchema(flags: string): Schema {
  const entries = flags.split(/\s+/).map((flag) => {
    const [, name, sign = '', fallback = ''] = /^(\w+)(\?|!|\[\])?(?:=(.*))?$/.exec(flag) ?? [];
    const type = typesBySign[sign] ?? 'string';
    if (sign === '[]') return [name, field(type, fallback ? [fallback] : undefined)];
    return [name, field(type, sign === '?' ? false : fallback)];
  });
  return Object.fromEntries(entries);
}

/** The drivers whose block a template can have. That takes a little longer than becoming active. */
const usable = (state: RancherState): string[] =>
  Object.values(state.drivers)
    .filter(({ activatedAt, failure }) => !failure && hasPassed(state, activatedAt, 2))
    .map(({ name }) => name);

export function schemaOf(state: RancherState, id: string): Schema | undefined {
  if (id === 'taint') return fields('string', 'effect key timeAdded value');
  if (id !== 'nodeTemplate') {
    const flags = driverFlags[usable(state).find((name) => id === `${name}config`) ?? ''];
    return flags === undefined ? undefined : driverSchema(flags);
  }
  return {
    ...fields('string', 'authCertificateAuthority authKey description dockerVersion engineInstallURL'),
    ...fields('string', 'engineStorageDriver name'),
    ...fields('map[string]', 'annotations engineEnv engineLabel engineOpt labels'),
    ...fields('array[string]', 'engineInsecureRegistry engineRegistryMirror'),
    cloudCredentialId: field('reference[cloudCredential]'),
    nodeTaints: field('array[taint]'),
    useInternalIpAddress: { ...field('boolean', true), update: false },
    ...Object.fromEntries(usable(state).map((name) => [`${name}Config`, field(`${name}config`)])),
  };
}
