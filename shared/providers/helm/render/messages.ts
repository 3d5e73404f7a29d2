// What helm prints on stderr, as users should see it.
import { clip, DavitError } from '../../../model/errors.ts';
import { parseObject } from '../../../model/json.ts';
import { chartFolder } from './folder.ts';

/** Plan masks secrets in a message, which it could not do in one that is cut short. So only a huge one is cut. */
const maxLength = 2 ** 20;
const maxWarnings = 20;

const errorStart = /^Error: /m;
/** Empty lines, and the log of Kubernetes' client, which repeats what helm says about an API that is down. */
const noise = /^\s*$|^[EIW]\d{4} /;

function withoutFolder(text: string, folder: string): string {
  const chart = `${folder}/${chartFolder}`;
  return text.replaceAll(`${chart}/`, '').replaceAll(chart, 'the chart').replaceAll(folder, '');
}

/** Helm names each of the thousand levels of a template that includes itself. */
function withoutRepeats(text: string): string {
  const level = 'error calling include: ';
  return [...new Set(text.split(level))].join(level);
}

/** `refusedWith` is the status with which the cluster refused a lookup, if it did. */
export function helmError(stderr: string, folder: string, refusedWith = 0): DavitError {
  const start = stderr.search(errorStart);
  // Without an error, helm has crashed, and all but the first line is a stack trace.
  const text = start < 0 ? (stderr.trim().split('\n')[0] ?? '') : stderr.slice(start);
  if (/^Error: unknown flag: --take-ownership|^Error: invalid argument "server"/.test(text)) {
    return new DavitError('InvalidRequest', 'The installed helm is too old. Davit needs Helm 3.19 or later.');
  }
  const cause = withoutRepeats(withoutFolder(text, folder).replace(/^Error: ((INSTALLATION|UPGRADE) FAILED: )?/, ''))
    .replace(/^unable to build kubernetes objects from (new )?release manifest: /, '')
    // The schema check quotes a value with escapes of its own, in which a secret would not be recognised.
    .replace(/^( *- at '.*?': )'.*' (does not match pattern|is not valid)/gm, '$1the value $2')
    .replace(/\s*Use --debug flag to render out invalid YAML/, '')
    .replace(/(, but missing in charts\/ directory: .*)/, '$1. Run "helm dependency build".')
    .trim();
  const message = `Helm cannot render the chart: ${clip(cause, maxLength) || 'it ended without a message.'}`;
  if (refusedWith >= 500) return new DavitError('ServiceInternalError', message);
  return new DavitError(refusedWith === 403 ? 'AccessDenied' : 'InvalidRequest', message);
}

/** Helm 4 logs `level=WARN msg="text" key=value`, and Helm 3 `file.go:12: warning: text`. */
function withoutPrefix(line: string): string {
  const [, message, rest] = /^level=\w+ msg=("(?:[^"\\]|\\.)*"|\S+)(.*)/.exec(line) ?? [];
  const text = message ? `${parseObject(`{"text":${message}}`)?.text ?? message}${rest}` : line;
  return text.replace(/^(\w+\.go:\d+: )?((warning|info): )?/i, '');
}

export function helmWarnings(stderr: string, folder: string): string[] {
  const lines = withoutFolder(stderr, folder)
    .split('\n')
    .filter((line) => line.length <= maxLength && !noise.test(line));
  return [...new Set(lines)].slice(0, maxWarnings).map((line) => `Helm: ${withoutPrefix(line)}`);
}
