// CloudFormation's intrinsic functions and conditions, as far as they can be worked out before a deployment.
import { childOf, isObject, isSameJson, type Json, type JsonObject } from '../../shared/model/json.ts';
import { holdsMarker } from './late-values.ts';
import { mappingOf } from './template.ts';

export interface Scope {
  template: JsonObject;
  /** A parameter, a pseudo parameter, or a resource and its attribute. Undefined for `AWS::NoValue`. */
  reference(name: string, attribute?: string): Json | undefined;
  /** The marker for a value that cannot be worked out. */
  late(name: string, expression?: Json): string;
  /** The value with parameters' defaults in place of their markers, for a choice that cannot wait. */
  withDefaults(value: Json): Json;
}

const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : [value ?? '']);

/** Every number and boolean becomes a string, which is how a custom resource gets it. */
export function evaluate(node: Json | undefined, scope: Scope): Json | undefined {
  if (node === undefined || node === null) return undefined;
  if (Array.isArray(node)) return node.map((item) => evaluate(item, scope)).filter((item) => item !== undefined);
  if (!isObject(node)) return String(node).replace(/\{\{resolve:ssm:[^{}]+\}\}/g, (name) => scope.late(name));
  const [name = '', another] = Object.keys(node);
  if (!another && (name === 'Ref' || name.startsWith('Fn::'))) return call(name, node[name] ?? null, scope);
  const entries = Object.entries(node).map(([key, item]) => [key, evaluate(item, scope)]);
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}

function call(name: string, argument: Json, scope: Scope): Json | undefined {
  const [first, second, third] = listOf(argument);
  const text = (node: Json | undefined) => String(evaluate(node, scope) ?? '');
  const settled = (node: Json | undefined) => scope.withDefaults(evaluate(node, scope) ?? '');
  const unknown = () => scope.late(name, argument);
  const dotted = (path: string) => scope.reference(...(path.split(/\.(.*)/s, 2) as [string, string?]));

  switch (name) {
    case 'Ref':
      return scope.reference(text(argument));
    case 'Fn::GetAtt':
      return dotted(listOf(argument).map(text).join('.'));
    case 'Fn::ImportValue':
      return holdsMarker(text(argument)) ? unknown() : scope.late(text(argument));
    case 'Fn::Join': {
      const items = evaluate(second, scope);
      return Array.isArray(items) ? evaluate(items.join(text(first)), scope) : unknown();
    }
    case 'Fn::Sub': {
      const variables = mappingOf(second);
      const variable = (key: string) => (Object.hasOwn(variables, key) ? text(variables[key]) : String(dotted(key)));
      const filled = String(first).replace(/\$\{(!?)([^}]*)\}/g, (_, literal, key) =>
        literal ? `\${${key}}` : variable(key),
      );
      return evaluate(filled, scope);
    }
    case 'Fn::Split':
      return holdsMarker(text(second)) ? unknown() : text(second).split(text(first));
    case 'Fn::Select': {
      const items = evaluate(second, scope);
      return (Array.isArray(items) ? items[Number(text(first))] : undefined) ?? unknown();
    }
    case 'Fn::Base64':
      return holdsMarker(text(argument)) ? unknown() : Buffer.from(text(argument)).toString('base64');
    case 'Fn::FindInMap': {
      const path = [first, second, third].map((key) => String(settled(key)));
      return evaluate(path.reduce<Json | undefined>(childOf, scope.template.Mappings), scope) ?? unknown();
    }
    case 'Fn::If': {
      const choice = holds({ Condition: first }, scope);
      return choice === undefined ? unknown() : evaluate(choice ? second : third, scope);
    }
    default:
      return unknown();
  }
}

/** Undefined if the condition turns on a value that only the deployment has. */
export function holds(condition: Json | undefined, scope: Scope, depth = 0): boolean | undefined {
  if (!isObject(condition)) return condition === undefined ? undefined : String(condition) === 'true';
  // Only conditions that refer to each other in a circle get this deep.
  if (depth > 20) return undefined;
  const [[name, argument] = []] = Object.entries(condition);
  if (name === 'Condition') return holds(childOf(scope.template.Conditions, String(argument)), scope, depth + 1);
  if (name === 'Fn::Equals') {
    const sides = listOf(argument).map((side) => scope.withDefaults(evaluate(side, scope) ?? ''));
    return holdsMarker(sides) ? undefined : isSameJson(sides[0], sides[1]);
  }
  const parts = listOf(argument).map((part) => holds(part, scope, depth + 1));
  if (name === 'Fn::And' && parts.includes(false)) return false;
  if (name === 'Fn::Or' && parts.includes(true)) return true;
  if (parts.includes(undefined)) return undefined;
  return name === 'Fn::Not' ? !parts[0] : name === 'Fn::And';
}
