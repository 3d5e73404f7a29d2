// What a stack and its nested stacks declare for Davit, set against what they have deployed.
import { statSync } from 'node:fs';
import type { Declaration } from '../../shared/client/index.ts';
import { resourceName, stackNameIn } from '../../shared/custom-resource/name.ts';
import { readDeclaration } from '../../shared/custom-resource/properties.ts';
import type { Declare } from '../../shared/model/command.ts';
import { DavitError } from '../../shared/model/errors.ts';
import type { JsonObject } from '../../shared/model/json.ts';
import { type Deployed, isNestedIn } from './deployed.ts';
import { evaluate, holds } from './intrinsics.ts';
import { markerPattern } from './late-values.ts';
import { type Family, nestedStackType, resourceType, StackScope } from './stack-scope.ts';
import { entriesOf, mappingOf, readBytes } from './template.ts';

/** Where a resource is declared, or was. */
export interface Place {
  /** The stack, any nested stacks and the logical ID, joined by "/". */
  path: string;
  name: string;
  stackId: string;
}

export interface Declared extends Place {
  family: Family;
  /** With a marker for each value that only the deployment has. */
  properties: JsonObject;
  deployed?: Deployed;
  /** Why the resource cannot be planned at all. */
  unchecked?: string;
}

export interface Contents {
  declared: Declared[];
  removed: (Place & { deployed: Deployed })[];
  /** The names of the connections that the templates add. */
  connections: string[];
  warnings: string[];
}

/** A stack that Davit has not seen has no known ID. This one shares in no claims, and gives names of the right form. */
const unseenId = (path: string) =>
  `arn:aws:cloudformation:::stack/${path.replaceAll('/', '-').slice(0, 128)}/not-deployed`;

const assetProperties = ['ManifestS3Uri', 'ChartS3Uri'];

/** Leaves out what no plan depends on, so that a late value there does not make the plan uncertain. */
function propertiesOf({ Properties }: JsonObject, scope: StackScope): JsonObject {
  const { ServiceToken: _token, ServiceTimeout: _timeout, ...given } = mappingOf(Properties);
  const properties = mappingOf(evaluate(given, scope));
  for (const key of assetProperties) {
    const uri = properties[key];
    if (typeof uri === 'string') properties[key] = uri.replace(markerPattern, 'unknown');
  }
  return properties;
}

export function contentsOf(family: Family): Contents {
  const { resources, warnings } = family.deployed;
  const contents: Contents = { declared: [], removed: [], connections: [], warnings: [...warnings] };
  const paths = new Map<string | undefined, string>();
  /** The names of the nested stacks whose templates are not at hand. */
  const unread: string[] = [];

  function visit(scope: StackScope, doubt?: string): void {
    paths.set(scope.id, scope.path);
    const stackId = scope.id ?? unseenId(scope.path);
    for (const [logicalId, resource] of entriesOf(scope.template.Resources)) {
      const { Type, Condition } = resource;
      const deployed = resources.find(({ stack }) => stack.id === stackId && stack.logicalId === logicalId);
      // The service token answers a custom resource of any type, and such a one must not be taken for removed.
      const isResource = Type === resourceType || (deployed && /^Custom::|::CustomResource$/.test(String(Type)));
      if (!isResource && Type !== nestedStackType && Type !== 'Custom::DavitConnection') continue;
      const exists = Condition === undefined || holds({ Condition }, scope);
      if (exists === false) continue;
      const path = `${scope.path}/${logicalId}`;
      const unchecked = exists ? doubt : `Only the deployment can decide the condition ${Condition}.`;

      if (isResource) {
        const name = deployed?.name ?? resourceName(stackId, logicalId);
        const properties = propertiesOf(resource, scope);
        contents.declared.push({ path, name, stackId, family, properties, deployed, unchecked });
      } else if (Type === nestedStackType) {
        const nested = scope.nested(logicalId);
        if (nested) visit(nested, unchecked);
        else {
          unread.push(stackNameIn(scope.nestedId(logicalId) ?? ''));
          contents.warnings.push(`${path} is left out, as the nested stack's template is not on this machine.`);
        }
      } else contents.connections.push(String(evaluate(mappingOf(resource.Properties).Name, scope)));
    }
  }
  visit(new StackScope(family));

  for (const deployed of resources) {
    const { id: stackId, logicalId } = deployed.stack;
    const stack = stackNameIn(stackId);
    if (contents.declared.some((one) => one.deployed === deployed)) continue;
    if (unread.some((name) => name === stack || isNestedIn(stack, name))) continue;
    const path = `${paths.get(stackId) ?? stack}/${logicalId}`;
    contents.removed.push({ path, name: deployed.name, stackId, deployed });
  }
  return contents;
}

export const missingAsset = ({ properties, family }: Declared): string | undefined =>
  assetProperties.find((key) => String(properties[key]).startsWith('s3://') && !family.assets(String(properties[key])));

/** Reads the properties as the custom resource would, with the assets taken from the assembly. */
export async function declarationOf({ family }: Declared, properties: JsonObject): Promise<Declaration> {
  async function download(uri: string, property: string): Promise<Uint8Array> {
    const path = family.assets(uri);
    if (!path) throw new DavitError('NotFound', `${property}: ${uri} is no asset of the app.`);
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return readBytes(path);
    const { readLocalChart } = await import('../input/local-chart.ts');
    return Buffer.from(readLocalChart(path).archive, 'base64');
  }
  const { command } = await readDeclaration(properties, download);
  // The server checks the declaration.
  return (command as Declare).body as Declaration;
}
