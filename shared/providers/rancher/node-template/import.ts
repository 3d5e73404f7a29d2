import { isDeepStrictEqual } from 'node:util';
import { DavitError } from '../../../model/errors.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';
import type { Desired, Mismatch, NotYet, StoredReference, Written } from '../../../model/remote-object.ts';
import type { TerraformReader } from '../../../model/resource-type.ts';
import { idIn, propertiesIn } from '../../terraform-attributes.ts';
import type { Rancher } from '../api/rancher.ts';
import { servedFields } from '../drivers/served.ts';
import { type Driver, driverIn, driverNamed, drivers } from '../drivers/table.ts';
import { declaredValue, isEmpty, mapOf, textOf, wireValue } from '../drivers/values.ts';
import { commonFields, isRanchers, isReserved, mapNames, taintsOf } from './common-fields.ts';
import { compare } from './compare.ts';
import type { Body } from './comparison.ts';
import { identify } from './id.ts';
import { lookUp, markOn, type Template, unread } from './look-up.ts';
import { outputsOf } from './read.ts';
import { put } from './requests.ts';
import { nodeTemplateSchema, type Properties } from './schema.ts';
import { mask } from './secrets.ts';
import { withMark } from './write.ts';

/**
 * The properties of a live template, without those that have their defaults. Rancher never returns passwords, so they
 * come from `secrets` or stay undeclared.
 */
export async function declare(rancher: Rancher, [id = '']: string[], secrets: JsonObject = {}): Promise<Properties> {
  const found = await lookUp(rancher, { id });
  if (found.state !== 'found') {
    throw new DavitError('NotFound', `${id} does not exist, or the token cannot see it. Check the ID.`);
  }
  const { template } = found;
  const { driver, block } = blockOf(template);

  const own = (map: string) =>
    Object.entries(mapOf(template[map])).filter(([key]) => !isReserved(map, key) && !isRanchers(map, key));
  const common = Object.entries({
    ...Object.fromEntries(Object.entries(commonFields).map(([key, field]) => [key, wireValue(field, template[key])])),
    ...Object.fromEntries(mapNames.map((map) => [map, Object.fromEntries(own(map))])),
    nodeTaints: taintsOf(template.nodeTaints),
  });
  const superseded = Object.entries(driver.fields).flatMap(([key, { succeeds = [] }]) => (block[key] ? succeeds : []));
  const fields = (await servedFields(rancher, driver)).flatMap(({ key, wire, field, exists, returned, fallback }) => {
    const given = mapOf(secrets[driver.block])[key];
    if (exists && !returned && given && !(field.inCredential && template.cloudCredentialId)) return [[key, given]];
    const value = wireValue(field, block[wire]);
    const telling = exists && returned && !isDeepStrictEqual(value, fallback);
    return (telling && !superseded.includes(key)) || field.required ? [[key, declaredValue(field, value)]] : [];
  });
  return {
    name: textOf(template.name),
    ...Object.fromEntries(common.filter(([, value]) => !isEmpty(value))),
    useInternalIpAddress: template.useInternalIpAddress !== false,
    [driver.block]: Object.fromEntries(fields),
  };
}

export async function importTemplate(
  rancher: Rancher,
  { body }: Desired<Body>,
  reference: StoredReference,
): Promise<Written | NotYet | Mismatch> {
  const found = await lookUp(rancher, reference);
  if (found.state !== 'found') return found.state === 'unread' ? unread : { state: 'mismatch' };
  const { template } = found;
  if (markOn(template) !== reference.mark) {
    const { driver, block } = blockOf(template);
    // Rancher refuses a PUT without a known key in the driver's block. A boolean is the safest key to send back,
    // because Rancher trims strings.
    const entries = Object.entries(block);
    const filler = entries.find(([, value]) => typeof value === 'boolean') ?? entries.find(([, value]) => value === '');
    const request = { annotations: template.annotations, [driver.wire]: filler ? { [filler[0]]: filler[1] } : block };
    const held = await put(rancher, template.id, withMark(request, reference.mark));
    if (held) return held;
  }
  // The passwords that came with the import are taken to be the ones that Rancher has.
  const { sent } = await compare(rancher, body, template, {});
  return { state: 'written', uid: template.id, outputs: outputsOf(template), providerState: { sent } };
}

function blockOf(template: Template): { driver: Driver; block: JsonObject } {
  const driver = driverNamed(template.driver);
  const subject = `${template.id} uses the node driver ${template.driver}`;
  if (!driver) throw new DavitError('InvalidRequest', `${subject}, which this type has no block for.`);
  const block = template[driver.wire];
  if (isObject(block)) return { driver, block };
  throw new DavitError(
    'InvalidRequest',
    `${subject}, which is inactive, so Rancher hides its values. Activate it first.`,
  );
}

export const templatesInTerraform: TerraformReader = {
  read([attributes = {}]) {
    const properties = propertiesIn(nodeTemplateSchema, attributes);
    if (!drivers.some(({ block }) => properties[block])) {
      throw new DavitError('InvalidRequest', 'The state has no driver block for it that Davit knows. See davit types.');
    }
    const { driver, block } = driverIn(properties);
    const secrets = Object.entries(block).filter(([key]) => driver.fields[key]?.secret);
    return {
      objects: [{ id: identify(idIn(attributes)) }],
      properties: mask(properties),
      secrets: { [driver.block]: Object.fromEntries(secrets) },
    };
  },
};
