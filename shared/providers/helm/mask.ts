import { createHash } from 'node:crypto';
import { isBase64 } from '../../model/input/text.ts';
import { isObject, type Json, type JsonObject, stringifyJson } from '../../model/json.ts';
import { masked } from '../../model/operation.ts';
import type { Render } from '../../model/rendering.ts';
import { holdsReference } from '../../model/secret-reference.ts';
import { Masker } from '../../model/sensitive.ts';
import type { SensitiveRule } from '../../model/sensitive-fields/rules.ts';
import type { ReleaseProperties } from './schema.ts';
import { type ChartRender, secretValuesIn } from './stored-render.ts';
import { mergedValues } from './values.ts';

/** Each value in a setting, with the `,KEY=`, `,` or `{` before it. */
const valueInSetting = /((?:^|,(?:(?:\\.|[^\\,=])*=)?)\{?)((?:\\.|[^\\,}])*)/gs;

function withScalars(value: Json | undefined, change: (scalar: Json) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => withScalars(item, change));
  if (!isObject(value)) return change(value ?? null);
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withScalars(child, change)]));
}

/** Masks `setSensitive`, and any other value that the chart puts into a Secret or a sensitive field. An archive shows as its digest. */
export function maskProperties(properties: ReleaseProperties, render?: Render, rules?: SensitiveRule[]): JsonObject {
  const { archive, values, set, setSensitive } = properties;
  const inSecrets = render ? secretValuesIn(render as ChartRender, rules, 1) : [];
  const masker = new Masker(render?.secrets ?? []);
  const holds = (text: string) =>
    inSecrets.some((value) => value === text || (text.length >= 8 && value.includes(text)));
  // A chart may trim a value, or take it in base64 and write it into the Secret as it is.
  const isInSecret = (text: string) =>
    holds(text) || holds(text.trim()) || (isBase64(text) && inSecrets.includes(Buffer.from(text, 'base64').toString()));
  // A group has no render to tell which values go into a Secret, so any of them may.
  const shown = (text: string) =>
    holdsReference(text) ? text : !render || isInSecret(text) ? masked : masker.text(text);
  const shownValue = (value: Json | undefined) =>
    withScalars(value, (one) => {
      if (typeof one === 'string') return shown(one);
      // A short number, such as a port or a count, is in a Secret only by chance.
      return String(one).length >= 6 && shown(String(one)) !== String(one) ? masked : one;
    });

  // `--set user=a,password=b` is one setting, whose value holds the others.
  function shownSetting(value: Json): Json {
    const whole = shownValue(value);
    if (typeof whole !== 'string' || holdsReference(whole)) return whole;
    return whole.replace(valueInSetting, (all, before: string, one: string) =>
      isInSecret(one.replace(/\\(.)/gs, '$1')) ? before + masked : all,
    );
  }

  // A text with a secret in it is written again, as its comments and anchors may repeat the secret.
  function shownText(text: string): string {
    const plain = mergedValues({ values: [text] });
    const hidden = stringifyJson(shownValue(plain), 2);
    return hidden === stringifyJson(plain, 2) ? text : hidden;
  }

  return {
    ...properties,
    archive: archive && `(sha256:${createHash('sha256').update(Buffer.from(archive, 'base64')).digest('hex')})`,
    values: Array.isArray(values) ? values.map(shownText) : values && shownValue(values),
    set: set?.map((one) => ({ ...one, value: shownSetting(one.value) })),
    setSensitive: setSensitive?.map((one) => ({ ...one, value: masked })),
  };
}
