// A chart's values, from --values and --set.
import { DavitError, problemsError } from '../../shared/model/errors.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { isObject } from '../../shared/model/json.ts';
import { parseSources } from './parse.ts';
import { readSource, type Source } from './sources.ts';

/**
 * The texts of the files, without those that hold nothing. Helm gets texts rather than values, so that it reads them
 * as it always does. They are parsed here only so that a problem has its file and line.
 */
export async function readValues(paths: string[] = []): Promise<string[]> {
  if (paths.indexOf('-') !== paths.lastIndexOf('-')) {
    throw new DavitError('InvalidRequest', 'Standard input can be read only once: pass "--values -" once.');
  }
  const sources: Source[] = [];
  // An empty file is as valid from a pipe as from the disk.
  for (const path of paths) sources.push({ ...(await readSource(path)), generated: false });

  const others = parseSources(sources).filter(({ value }) => !isObject(value));
  if (others.length > 0) {
    throw problemsError(others.map(({ place }) => `${place}: values must be a mapping, such as "replicaCount: 2".`));
  }
  // Line ends are made alike, so that a checkout on Windows is no change.
  const texts = sources.map(({ name, bytes }) => decodeText(bytes, name).replace(/\r\n?/g, '\n'));
  return texts.filter((text) => text.trim() !== '');
}

/** Cuts each `KEY=VALUE` at its first `=` that is not escaped. Helm reads the commas, dots and brackets. */
export function settingsFrom(flag: string, given: string[] = []): { name: string; value: string }[] {
  return given.map((text, index) => {
    const [, name, value = ''] = /^((?:\\.|[^=\\])+)=(.*)$/s.exec(text) ?? [];
    if (name) return { name, value };
    // Without a key, the text may be the secret itself.
    const which = flag === '--set-sensitive' ? `number ${index + 1}` : JSON.stringify(text);
    throw new DavitError('InvalidRequest', `${flag} ${which} is not KEY=VALUE, such as image.tag=1.2.`);
  });
}
