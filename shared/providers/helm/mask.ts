import { createHash } from 'node:crypto';
import { type JsonObject, stringifyJson } from '../../model/json.ts';
import { masked } from '../../model/operation.ts';
import type { Render } from '../../model/rendering.ts';
import { holdsReference } from '../../model/secret-reference.ts';
import { Masker } from '../../model/sensitive.ts';
import type { ReleaseProperties } from './schema.ts';
import { type ChartRender, secretValuesIn } from './stored-render.ts';
import { mergedValues, withStrings } from './values.ts';

/** Masks `setSensitive`, and any other value that the chart puts into a Secret. An archive shows as its digest. */
export function maskProperties(properties: ReleaseProperties, render?: Render): JsonObject {
  const { archive, values, set, setSensitive } = properties;
  const inSecrets = render ? secretValuesIn(render as ChartRender, 1) : [];
  const masker = new Masker(render?.secrets ?? []);
  const isInSecret = (text: string) =>
    inSecrets.some((value) => value === text || (text.length >= 8 && value.includes(text)));
  const shown = (text: string) => (holdsReference(text) ? text : isInSecret(text) ? masked : masker.text(text));

  // A text with a secret in it is written again, as its comments and anchors may repeat the secret.
  function shownText(text: string): string {
    const plain = mergedValues({ values: [text] });
    const hidden = stringifyJson(withStrings(plain, shown), 2);
    return hidden === stringifyJson(plain, 2) ? text : hidden;
  }

  return {
    ...properties,
    archive: archive && `(sha256:${createHash('sha256').update(Buffer.from(archive, 'base64')).digest('hex')})`,
    values: Array.isArray(values) ? values.map(shownText) : values && withStrings(values, shown),
    set: set?.map((one) => ({ ...one, value: withStrings(one.value, shown) })),
    setSensitive: setSensitive?.map((one) => ({ ...one, value: masked })),
  };
}
