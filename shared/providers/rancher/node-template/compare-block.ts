import { isDeepStrictEqual } from 'node:util';
import { problemsError } from '../../../model/errors.ts';
import { isObject, type JsonObject, stringifyJson } from '../../../model/json.ts';
import type { FieldChange } from '../../../model/operation.ts';
import type { Rancher } from '../api/rancher.ts';
import { type ServedField, servedFields } from '../drivers/served.ts';
import { driverIn } from '../drivers/table.ts';
import { isEmpty, wireValue } from '../drivers/values.ts';
import { type Body, type Comparison, changeOf, isIgnored } from './comparison.ts';
import type { ProviderState } from './look-up.ts';

type Sent = ProviderState['sent'];

/** Compares the driver's block. `sent` is the provider state to store once the request has taken effect. */
export async function compareBlock(
  rancher: Rancher,
  body: Body,
  live: JsonObject | undefined,
  remembered: Sent,
): Promise<Comparison & { sent: Sent }> {
  const { driver, block } = driverIn(body.properties);
  const fields = await servedFields(rancher, driver);
  refuseUnserved(driver.block, block, fields);
  const inPlace = live?.driver === driver.name;
  const stored = inPlace ? live[driver.wire] : undefined;
  const liveBlock = isObject(stored) ? stored : undefined;

  const request: JsonObject = {};
  const changes: FieldChange[] = [];
  const sent: Sent = {};
  for (const { key, wire, field, returned, serverDefault, fallback } of fields.filter(({ exists }) => exists)) {
    const path = `/${driver.block}/${key}`;
    if (inPlace && isIgnored(body, path)) {
      if (remembered[path]) sent[path] = remembered[path];
      // Rancher refuses a block with no key in it.
      if (returned && liveBlock) request[wire] = wireValue(field, liveBlock[wire]);
      continue;
    }
    const after = block[key] === undefined ? fallback : wireValue(field, block[key]);
    const before = liveBlock && returned ? wireValue(field, liveBlock[wire]) : undefined;

    if (!returned || (field.inCredential && body.properties.cloudCredentialId)) {
      const declared = !isEmpty(after) && (block[key] !== undefined || !isDeepStrictEqual(after, serverDefault));
      if (declared) sent[path] = await rancher.access.digest(stringifyJson([path, after]));
      // A password that Davit never sent, as after an import, is not cleared.
      if (declared || remembered[path]) request[wire] = after;
      if (sent[path] === remembered[path] || isDeepStrictEqual(before, after)) continue;
      const hidden = { ...field, secret: returned ? field.secret : ('password' as const) };
      changes.push(...changeOf(path, hidden, before ?? remembered[path], after));
      continue;
    }
    request[wire] = after;
    // Rancher fills in the default for what a create leaves empty.
    const filledIn = isEmpty(after) && field.kind !== 'flag' && isDeepStrictEqual(before, serverDefault);
    if (!filledIn && (liveBlock || block[key] !== undefined)) changes.push(...changeOf(path, field, before, after));
  }

  if (live && !inPlace) changes.unshift({ path: '/driver', before: live.driver, after: driver.name });
  else if (live && !liveBlock) changes.unshift({ path: `/${driver.block}` });
  // When the driver changes, the old block is set to null, because Rancher would keep it along with its secrets.
  const former = live && !inPlace && isObject(live[`${live.driver}Config`]) ? { [`${live.driver}Config`]: null } : {};
  return { request: { ...former, [driver.wire]: request }, changes, sent };
}

function refuseUnserved(name: string, block: JsonObject, fields: ServedField[]): void {
  const lost = fields.filter(({ key, field, exists, fallback }) => {
    const value = wireValue(field, block[key]);
    return !exists && !isEmpty(value) && !isDeepStrictEqual(value, fallback);
  });
  const advice = "this Rancher's release of the driver has no such field. Leave it out, or upgrade the driver.";
  if (lost.length > 0) throw problemsError(lost.map(({ key }) => `properties.${name}.${key}: ${advice}`));
}
