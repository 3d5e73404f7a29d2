// Reads the objects in Helm's output, and lets pass what Helm lets pass.
import { type Document, readDocuments } from '../../model/input/documents.ts';
import { isObject, type JsonObject } from '../../model/json.ts';
import { isSecret } from '../kubernetes/manifest/content-problems.ts';
import { flattenLists, type KubeObject, manifestObjects } from '../kubernetes/manifest/objects.ts';
import { groupOf } from '../kubernetes/object-id.ts';

export function objectsIn(text: string, source: string, namespace: string, warn: (text: string) => void): KubeObject[] {
  const documents = withTemplateNames(readDocuments(text, source), text).flatMap(flattenLists).map(withEmptyStrings);
  return documents.length > 0 ? manifestObjects(withoutRepeats(documents, namespace, warn), namespace) : [];
}

/** Nobody sees the lines of Helm's output, so a document's place is the template in the `# Source:` comment above it. */
function withTemplateNames(documents: Document[], text: string): Document[] {
  let template: string | undefined;
  const templates = text.split('\n').map((line, index, lines) => {
    if (lines[index - 1] === '---' && line.startsWith('# Source: ')) template = line.slice('# Source: '.length);
    return template;
  });
  const lineOf = (place: string) => Number(place.slice(place.lastIndexOf(':') + 1));
  return documents.map(({ value, place }) => ({ value, place: templates[lineOf(place) - 1] ?? place }));
}

/** A template leaves a key without a value where its value is unset, and the API server stores an empty string. */
function withEmptyStrings({ value, place }: Document): Document {
  if (!isObject(value) || !isObject(value.metadata)) return { value, place };
  const object = isSecret(value) ? filled(value, ['data', 'stringData']) : value;
  return { value: { ...object, metadata: filled(value.metadata, ['labels', 'annotations']) }, place };
}

function filled(parent: JsonObject, keys: string[]): JsonObject {
  const copy = { ...parent };
  for (const key of keys) {
    const map = copy[key];
    if (map === null) delete copy[key];
    if (isObject(map)) copy[key] = Object.fromEntries(Object.entries(map).map(([name, text]) => [name, text ?? '']));
  }
  return copy;
}

/** Two subcharts may render the same object. Helm 4 applies both at once, and either may win. Here the last one does. */
function withoutRepeats(documents: Document[], defaultNamespace: string, warn: (text: string) => void): Document[] {
  const latest = new Map<string | Document, Document>();
  for (const document of documents) {
    const { apiVersion, kind, metadata } = isObject(document.value) ? document.value : ({} as JsonObject);
    const { name, namespace } = isObject(metadata) ? metadata : ({} as JsonObject);
    const key = name
      ? JSON.stringify([groupOf(String(apiVersion)), kind, namespace || defaultNamespace, name])
      : document;
    const earlier = latest.get(key);
    if (earlier)
      warn(`The chart has ${kind} ${name} twice, in ${earlier.place} and in ${document.place}. The last one wins.`);
    latest.set(key, document);
  }
  return [...latest.values()];
}
