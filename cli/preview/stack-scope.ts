// What the names in one template stand for: parameters, pseudo parameters, resources and nested stacks.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { resourceName, stackNameIn } from '../../shared/custom-resource/name.ts';
import { childOf, type Json, type JsonObject, stringifyJson } from '../../shared/model/json.ts';
import type { Assets, StackSource } from './assembly.ts';
import { type DeployedStack, isNestedIn } from './deployed.ts';
import { evaluate, type Scope } from './intrinsics.ts';
import { holdsMarker, type LateValues, withValues } from './late-values.ts';
import { mappingOf, readTemplate } from './template.ts';

export const resourceType = 'Custom::DavitResource';
export const nestedStackType = 'AWS::CloudFormation::Stack';

/** What a stack shares with the stacks that are nested in it. */
export interface Family {
  root: StackSource;
  deployed: DeployedStack;
  assets: Assets;
  values: LateValues;
  /** The parameters whose defaults decided a condition or a lookup. */
  defaulted: Set<string>;
}

export class StackScope implements Scope {
  readonly template: JsonObject;
  /** The root stack's name, and the logical IDs that lead from there, joined by "/". */
  readonly path: string;
  /** Undefined if the stack has no resource in Davit yet. */
  readonly id: string | undefined;
  readonly #family: Family;
  readonly #file: string;
  readonly #parent: { scope: StackScope; parameters: JsonObject } | undefined;

  constructor(
    family: Family,
    nesting?: { scope: StackScope; logicalId: string; file: string; parameters: JsonObject },
  ) {
    this.#family = family;
    this.#parent = nesting;
    this.#file = nesting?.file ?? family.root.templateFile;
    this.template = readTemplate(this.#file);
    this.path = nesting ? `${nesting.scope.path}/${nesting.logicalId}` : family.root.name;
    this.id = nesting ? nesting.scope.nestedId(nesting.logicalId) : family.deployed.id;
  }

  /** The ID of the deployed stack that is nested under this logical ID. */
  nestedId(logicalId: string): string | undefined {
    const ids = this.#family.deployed.resources.map(({ stack }) => stack.id);
    return ids.find((id) => this.#isParentOf(stackNameIn(id), logicalId));
  }

  /** A stack without Davit resources has no known name, so its own name is read from the front of its child's. */
  #isParentOf(child: string, logicalId: string): boolean {
    if (!this.#parent) return isNestedIn(child, this.path, logicalId);
    if (this.id) return isNestedIn(child, stackNameIn(this.id), logicalId);
    const name = child.split('-').slice(0, -2).join('-');
    const ownId = this.path.split('/').at(-1) ?? '';
    return isNestedIn(child, name, logicalId) && this.#parent.scope.#isParentOf(name, ownId);
  }

  /** Undefined if the nested stack's template is only in S3. */
  nested(logicalId: string): StackScope | undefined {
    const { TemplateURL, Parameters } = mappingOf(this.#resource(logicalId).Properties);
    const address = String(evaluate(TemplateURL, this));
    const file = this.#family.assets(address) ?? resolve(dirname(this.#file), address);
    if (!existsSync(file) || this.#isWithin(file)) return undefined;
    return new StackScope(this.#family, { scope: this, logicalId, file, parameters: mappingOf(Parameters) });
  }

  #isWithin(file: string): boolean {
    return resolve(this.#file) === file || (this.#parent ? this.#parent.scope.#isWithin(file) : false);
  }

  #resource(logicalId: string): JsonObject {
    return mappingOf(childOf(this.template.Resources, logicalId));
  }

  reference(name: string, attribute?: string): Json | undefined {
    if (name === 'AWS::NoValue') return undefined;
    if (name.startsWith('AWS::')) return this.#pseudoParameter(name) ?? this.late(name);
    const parameter = childOf(this.template.Parameters, name);
    if (parameter) return this.#parameter(name, mappingOf(parameter));

    const { Type } = this.#resource(name);
    const label = attribute ? `${name}.${attribute}` : name;
    if (Type === nestedStackType && attribute?.startsWith('Outputs.')) {
      const nested = this.nested(name);
      const output = mappingOf(childOf(nested?.template.Outputs, attribute.slice('Outputs.'.length)));
      return (nested && evaluate(output.Value, nested)) ?? this.late(label);
    }
    if (Type !== resourceType) return this.late(label);
    if (this.id && (attribute ?? 'Name') === 'Name') return resourceName(this.id, name);
    const source = { resource: `${this.path}/${name}`, attribute: attribute ?? 'Name' };
    return this.#family.values.valueFor(this.path, { name: label, source });
  }

  #pseudoParameter(name: string): string | undefined {
    const { root, deployed } = this.#family;
    const anyId = deployed.id ?? deployed.resources[0]?.stack.id;
    const [, partition, , region = root.region, account = root.account] = anyId?.split(':') ?? [];
    return {
      'AWS::StackId': this.id,
      'AWS::StackName': this.#parent ? this.id && stackNameIn(this.id) : root.name,
      'AWS::Partition': partition,
      'AWS::Region': region,
      'AWS::AccountId': account,
      'AWS::URLSuffix': region && (region.startsWith('cn-') ? 'amazonaws.com.cn' : 'amazonaws.com'),
    }[name];
  }

  #parameter(name: string, { Type, Default }: JsonObject): Json {
    const typed = (text: string) => (/List/.test(String(Type)) ? text.split(',').map((item) => item.trim()) : text);
    // The value of such a parameter is only the name under which SSM has the real one.
    const isInSsm = String(Type).startsWith('AWS::SSM::Parameter::Value');
    const fallback = Default === undefined || isInSsm ? undefined : typed(String(Default));
    const passed = this.#parent && !isInSsm && (evaluate(this.#parent.parameters[name], this.#parent.scope) ?? Default);
    const value = typeof passed === 'string' || typeof passed === 'number' ? String(passed) : undefined;
    const text = value ?? this.#family.values.valueFor(this.path, { name, fallback });
    return holdsMarker(text) ? text : typed(text);
  }

  late(name: string, expression?: Json): string {
    const label = expression === undefined ? name : `${name} ${stringifyJson(expression)}`;
    return this.#family.values.valueFor(this.path, { name: label });
  }

  withDefaults(value: Json): Json {
    const { values, defaulted } = this.#family;
    const defaults = values.within(value).filter(({ fallback }) => fallback !== undefined);
    for (const { name } of defaults) defaulted.add(name);
    return withValues(value, (marker) => defaults.find((late) => late.marker === marker)?.fallback);
  }
}
