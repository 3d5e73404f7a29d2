// Reads a late value's previous value from a deployed resource: it stands where the declaration has the marker.
import { readDocuments } from '../../shared/model/input/documents.ts';
import { isObject, type Json, type JsonObject } from '../../shared/model/json.ts';
import { masked } from '../../shared/model/operation.ts';
import { valueAt } from '../input/options.ts';
import { holdsMarker, markerPattern, type Value } from './late-values.ts';
import { mappingOf } from './template.ts';

type Finding = [marker: string, value: Value];

/** A template may write `ClusterId` or `cluster_id` for what is stored as `clusterId`. */
function fieldOf(value: Json | undefined, name: string): Json | undefined {
  const fields = mappingOf(value);
  return fields[name] ?? valueAt(fields, name);
}

const identityOf = (value: Json | undefined) => {
  const metadata = fieldOf(value, 'metadata');
  return [fieldOf(value, 'kind'), fieldOf(metadata ?? value, 'name'), fieldOf(metadata, 'namespace')];
};

/** Two objects or list items are the same one unless their kinds, names or namespaces differ. */
function couldBeSame(declared: Json | undefined, stored: Json | undefined): boolean {
  const theirs = identityOf(stored);
  return identityOf(declared).every((part, at) => typeof part !== 'string' || holdsMarker(part) || part === theirs[at]);
}

/** The documents of a manifest or of a chart's values, each of which may be text. */
function documentsIn(value: Json | undefined): Json[] {
  const parsed = (item: Json) => (typeof item === 'string' ? readDocuments(item, '').map((one) => one.value) : [item]);
  const documents = (Array.isArray(value) ? value : [value ?? null]).flatMap(parsed);
  return documents.flatMap((one) =>
    isObject(one) && one.kind === 'List' && Array.isArray(one.items) ? one.items : [one],
  );
}

function inText(declared: string, stored: Json): Finding[] {
  const markers = declared.match(markerPattern) ?? [];
  if (Array.isArray(stored)) {
    const isPlainList = stored.every((item) => typeof item !== 'object' && item !== masked);
    return markers[0] === declared && isPlainList ? [[declared, stored.map(String)]] : [];
  }
  if (typeof stored === 'object' || String(stored).includes(masked)) return [];

  const text = String(stored);
  const [start = '', ...literals] = declared.split(markerPattern);
  if (!text.startsWith(start) || literals.slice(0, -1).includes('')) return [];
  const found: Finding[] = [];
  let from = start.length;
  for (const [at, literal] of literals.entries()) {
    const end = at === literals.length - 1 ? text.length - literal.length : text.indexOf(literal, from);
    if (end < from || !text.startsWith(literal, end)) return [];
    found.push([markers[at] ?? '', text.slice(from, end)]);
    from = end + literal.length;
  }
  return found;
}

function inList(declared: Json[], stored: Json[]): Finding[] {
  return declared.flatMap((item, at) => {
    if (!holdsMarker(item)) return [];
    const isNamed = identityOf(item).some((part) => part !== undefined);
    const [only, another] = isNamed ? stored.filter((other) => couldBeSame(item, other)) : [];
    if (only && !another) return valuesIn(item, only);
    return declared.length === stored.length ? valuesIn(item, stored[at]) : [];
  });
}

function valuesIn(declared: Json | undefined, stored: Json | undefined): Finding[] {
  if (!holdsMarker(declared) || stored === undefined || stored === null) return [];
  if (Array.isArray(declared)) return Array.isArray(stored) ? inList(declared, stored) : [];
  if (!isObject(declared)) return inText(String(declared), stored);
  if (!couldBeSame(declared, stored)) return [];
  return Object.entries(declared).flatMap(([key, item]) => {
    const other = fieldOf(stored, key);
    return /^(manifest|values)$/i.test(key) && holdsMarker(item) ? inDocuments(item, other) : valuesIn(item, other);
  });
}

function inDocuments(declared: Json | undefined, stored: Json | undefined): Finding[] {
  try {
    return inList(documentsIn(declared), documentsIn(stored));
  } catch {
    // A field of an object may have such a name too, and hold any text.
    return valuesIn(declared, stored);
  }
}

/** Both arguments have the fields of a declaration. */
export function deployedValues(declared: JsonObject, { connection, properties, options }: JsonObject): Finding[] {
  return valuesIn(declared, { connection, properties, options });
}
