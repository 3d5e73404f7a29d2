import { DavitError } from '../../../model/errors.ts';
import { type JsonObject, stringifyForYaml } from '../../../model/json.ts';
import { quoted } from './archive.ts';
import { chartFolder } from './folder.ts';
import type { RenderRequest } from './request.ts';

const flagByType = { auto: '--set', string: '--set-string', literal: '--set-literal' };

/** After a bare `=` or `,`, the rest of a name would tell `--set-file` to read a local file. */
const onePath = /^(?:[^\\,=\0]|\\[^\0])+$/;

/** Each flag is one argument with its value, and the rest follows `--`, so no text can become a flag. */
export function helmArguments(request: RenderRequest, sensitiveUrl: (index: number) => string): string[] {
  const { upgrade, name, namespace, set, setSensitive } = request;
  const sensitive = setSensitive.map(({ name: path }, index) => {
    if (onePath.test(path)) return `--set-file=${path}=${sensitiveUrl(index)}`;
    const advice = 'Put a backslash before each "," or "=" in it.';
    throw new DavitError('InvalidRequest', `${quoted(path)} is not the path of one value. ${advice}`);
  });
  const plain = set
    // Helm applies --set-literal after --set-file, and setSensitive must win.
    .filter((setting) => setting.type !== 'literal' || !setSensitive.some((other) => other.name === setting.name))
    .map(({ name: path, value, type }) => {
      if (!`${path}${value}`.includes('\0')) return `${flagByType[type]}=${path}=${value}`;
      throw new DavitError('InvalidRequest', `set: ${quoted(path)} holds a NUL character. Put it in values instead.`);
    });
  return [
    ...(upgrade ? ['upgrade', '--reset-values'] : ['install']),
    ...['--dry-run=server', '--output=json', '--take-ownership', '--disable-openapi-validation'],
    // The view shows the kinds of crds/ as served, and Davit installs them.
    '--skip-crds',
    `--namespace=${namespace}`,
    '--values=-',
    ...plain,
    ...sensitive,
    ...['--', name, `./${chartFolder}`],
  ];
}

export const valuesText = (values: JsonObject): string => `${stringifyForYaml(values)}\n`;
