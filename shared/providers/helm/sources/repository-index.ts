import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import * as z from 'zod';
import { DavitError } from '../../../model/errors.ts';
import { hasMore } from '../../../model/input/budget.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';

const listedVersionSchema = z.object({
  version: z.string(),
  urls: z.tuple([z.string()], z.string()),
  digest: z.string().nullish(),
  deprecated: z.unknown().optional(),
});

export type ListedVersion = z.infer<typeof listedVersionSchema>;

export interface Listing {
  /** The names of all the charts in the index. */
  charts: string[];
  /** The versions of the chart that was asked for. Like Helm, this skips one that is malformed. */
  versions: ListedVersion[];
}

/** Each value costs memory, and these bounds keep a parse well inside a function's. */
const maxValues = { yaml: 1_000_000, json: 4_000_000 };

/** Reads one chart from an index.yaml. `what` names the index at the start of an error message. */
export function readIndex(what: string, text: string, chart: string): Listing {
  const sections = sectionsOf(text);
  const section = sections?.get(chart);
  if (sections && section === undefined) return { charts: [...sections.keys()], versions: [] };
  // A section does not parse by itself if it has an alias of something in another section.
  const entries = (section && parsed(what, section)) || parsed(what, text)?.entries;
  if (!isObject(entries)) {
    throw new DavitError('InvalidRequest', `${what} is not the index of a chart repository. Check the URL.`);
  }
  const listed = entries[chart];
  return {
    charts: [...(sections?.keys() ?? Object.keys(entries))],
    versions: Array.isArray(listed) ? listed.flatMap((each) => listedVersionSchema.safeParse(each).data ?? []) : [],
  };
}

const maxSections = 100_000;

/**
 * Cuts `entries` into the text of each chart, by indentation, because parsing all of a large index takes seconds and
 * hundreds of megabytes. Undefined unless the index is in block style, as Helm writes it.
 */
function sectionsOf(text: string): Map<string, string> | undefined {
  const start = /^entries: *\r?\n(?=( {1,16})[\w"'])/m.exec(text);
  if (!start) return undefined;
  const rest = text.slice(start.index + start[0].length - 1);
  const end = rest.search(/\n[^\s#]/);
  const block = end < 0 ? rest : rest.slice(0, end + 1);
  const sections = new Map<string, string>();
  for (const section of block.split(new RegExp(String.raw`\n${start[1]}(?=[^\s#-])`), maxSections).slice(1)) {
    const name = /^(["']?)([\w.+/-]{1,250})\1:\s/.exec(section)?.[2];
    if (name === undefined || sections.size >= maxSections - 2) return undefined;
    sections.set(name, `${start[1]}${section}`);
  }
  return sections;
}

function parsed(what: string, text: string): JsonObject | undefined {
  const format = /^\s*\{\s*"/.test(text) ? 'json' : 'yaml';
  if (hasMore(text, format === 'json' ? /[,[{]/g : /[\n,[{]|[-?] /g, maxValues[format])) {
    throw new DavitError(
      'ServiceLimitExceeded',
      `${what} has too many values to read. Give the URL of the chart's .tgz.`,
    );
  }
  try {
    // The failsafe schema reads every scalar as text, so the version 1.10 does not become 1.1.
    const value = format === 'json' ? JSON.parse(text) : load(text, { schema: FAILSAFE_SCHEMA, json: true });
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
