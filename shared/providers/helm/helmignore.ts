import ignore from 'ignore';
import { DavitError } from '../../model/errors.ts';

/** Whether Helm leaves a path of a chart out. The path is relative to the chart, with `/` between its parts. */
export type Ignores = (path: string, isFolder: boolean) => boolean;

const helmsOwnRule = 'templates/.?*';

/**
 * Helm's rules look like Git's, but each stands alone, and `!` brings nothing back: `!*.yaml` leaves out everything
 * that does not match.
 */
function ruleOf(line: string): Ignores {
  const negated = line.startsWith('!');
  const onlyFolders = line.endsWith('/');
  const pattern = line.slice(negated ? 1 : 0, onlyFolders ? -1 : undefined);
  const fromRoot = pattern.replace(/^\//, '');
  const glob = ignore({ ignoreCase: false, allowRelativePaths: true }).add(`/${fromRoot}`);
  return (path, isFolder) => {
    const subject = pattern.includes('/') ? path.split('/') : path.split('/').slice(-1);
    const matches = subject.length === fromRoot.split('/').length && glob.ignores(subject.join('/'));
    return (matches && (isFolder || !onlyFolders)) !== negated;
  };
}

/** Reads a `.helmignore`. `source` names it in errors. */
export function readHelmIgnore(text: string, source: string): Ignores {
  const rules = [...text.split('\n'), helmsOwnRule].flatMap((raw, index) => {
    const line = raw.trim();
    if (line === '' || line.startsWith('#')) return [];
    if (!line.includes('**')) return ruleOf(line);
    throw new DavitError('InvalidRequest', `${source}:${index + 1}: Helm does not support ** in a pattern.`);
  });
  return (path, isFolder) => rules.some((rule) => rule(path, isFolder));
}
