import { type JsonObject, stringifyJson } from '../../shared/model/json.ts';
import { masked } from '../../shared/model/operation.ts';

/** What a person must still do about the file of an imported release, once its masked values are references. */
export function releaseWarnings({ chart, repository, values, set }: JsonObject, file: string): string[] {
  const hasSource = [chart, repository].some((source) => String(source).includes('://'));
  const hasValues = Object.keys({ ...(values as object), ...(set as object) }).length > 0;
  const given = stringifyJson([values ?? null, set ?? null]);
  return [
    !hasSource &&
      `${file} does not say where the chart is. Give the URL as repository, or make chart a path from that file.`,
    given.includes(masked) && `${file} has ${masked} inside a longer text. Put the value back before you apply it.`,
    hasValues && `${file} has the release's values in the clear. Look for secrets before you commit it.`,
  ].filter((warning) => typeof warning === 'string');
}
