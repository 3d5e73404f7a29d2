// What a preview knows of the values that only a deployment can give.
import { groupTypeName } from '../../shared/model/group/schema.ts';
import { childOf, isSameJson, type Json, type JsonObject } from '../../shared/model/json.ts';
import { type Contents, type Declared, declarationOf } from './declared.ts';
import { deployedValues } from './deployed-values.ts';
import type { Item } from './item.ts';
import { holdsMarker, type LateValue, type Value } from './late-values.ts';

const asJson = (value: object) => value as JsonObject;

/** The values that the last deployment used, by marker. A value that is found to be two things is left out. */
export async function previousValues({ declared, removed }: Contents): Promise<Map<string, Value>> {
  const found = new Map<string, Value>();
  const conflicts: string[] = [];
  for (const resource of declared.filter(({ properties }) => holdsMarker(properties))) {
    // The plan reports whatever is wrong with the properties.
    const declaration = await declarationOf(resource, resource.properties).catch(() => undefined);
    if (!declaration) continue;
    // A resource that is not deployed may be a removed one under a new logical ID.
    const former = removed.flatMap(({ deployed }) => (deployed.type === declaration.type ? deployed : []));
    const { type: _type, ...content } = declaration;
    for (const stored of resource.deployed ? [resource.deployed] : former) {
      for (const [marker, value] of deployedValues(asJson(content), asJson(stored))) {
        if (!isSameJson(found.get(marker) ?? value, value)) conflicts.push(marker);
        found.set(marker, value);
      }
    }
  }
  for (const marker of conflicts) found.delete(marker);
  return found;
}

/** An attribute of a Davit resource is known if that resource's plan leaves the attribute as it is. */
export function attributeValue(
  { marker, source }: LateValue,
  resource: Declared,
  { operation, unchecked }: Item,
  previous: Map<string, Value>,
): Value | undefined {
  const { attribute = '' } = source ?? {};
  const { changes, status, ofGroup } = operation;
  if (unchecked || status !== 'succeeded' || attribute === 'Name') return undefined;
  const { deployed, family, properties } = resource;

  if (childOf(properties.Outputs, attribute) !== undefined || ofGroup || deployed?.type === groupTypeName) {
    const wanted = childOf(childOf(properties.Outputs, attribute), 'Id');
    const touched = changes.filter(({ id }) => wanted === undefined || id === wanted);
    const stays = touched.every(({ action, fields }) => ['unchanged', 'adopt'].includes(action) && fields.length === 0);
    return stays ? previous.get(marker) : undefined;
  }

  // A resource with no changes at all is one whose declaration is unchanged.
  const declaredObjects = changes.filter(({ action }) => action !== 'delete' && action !== 'release');
  const [only, another] = changes.length > 0 ? declaredObjects : (deployed?.objects ?? []);
  if (!only || another) return attribute === 'Id' ? deployed?.name : undefined;
  if (declaredObjects.some(({ action }) => action === 'create' || action === 'replace')) return undefined;
  if (attribute === 'Id') return only.id;
  const holders = deployed ? [deployed] : family.deployed.resources;
  const object = holders.flatMap(({ objects }) => objects).find(({ id }) => id === only.id);
  // An update may change any output but the object's identity.
  const isUpdated = declaredObjects.some(({ fields }) => fields.length > 0);
  const value: Json | undefined = isUpdated && attribute !== 'uid' ? undefined : childOf(object?.outputs, attribute);
  return value === undefined || typeof value === 'object' ? undefined : (previous.get(marker) ?? String(value));
}
