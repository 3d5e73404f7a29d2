import * as z from 'zod';
import { account, type Names, region } from './names.ts';

const pseudoParameters: Record<string, string> = {
  'AWS::AccountId': account,
  'AWS::Partition': 'aws',
  'AWS::Region': region,
  'AWS::StackName': 'Davit',
  'AWS::URLSuffix': 'amazonaws.com',
};

const text = z.string();

/** Replaces every intrinsic function in `value` with its result. */
export function resolveIntrinsics(value: unknown, names: Map<string, Names>): unknown {
  const attribute = (id: string, name: string) => {
    const found = pseudoParameters[id] ?? names.get(id)?.[name as keyof Names];
    if (found === undefined) throw new Error(`${name} of ${id} is not known`);
    return found;
  };

  const call = (name: string, argument: unknown): unknown => {
    switch (name) {
      case 'Ref':
        return attribute(text.parse(argument), 'Ref');
      case 'Fn::GetAtt':
        return attribute(...z.tuple([text, text]).parse(argument));
      case 'Fn::Join': {
        const [separator, parts] = z.tuple([text, z.array(text)]).parse(argument);
        return parts.join(separator);
      }
      case 'Fn::Split': {
        const [separator, whole] = z.tuple([text, text]).parse(argument);
        return whole.split(separator);
      }
      case 'Fn::Select': {
        const [index, items] = z.tuple([z.number(), z.array(text)]).parse(argument);
        return text.parse(items[index]);
      }
      case 'Fn::Sub':
        return text.parse(argument).replace(/\$\{([^}.]*)\.?([^}]*)\}/g, (_, id, key) => attribute(id, key || 'Ref'));
      default:
        throw new Error(`${name} is not supported`);
    }
  };

  const resolve = (node: unknown): unknown => {
    if (Array.isArray(node)) return node.map(resolve);
    if (typeof node !== 'object' || node === null) return node;
    const entries = Object.entries(node).map(([key, child]) => [key, resolve(child)] as const);
    const intrinsic = entries.find(([key]) => key === 'Ref' || key.startsWith('Fn::'));
    return intrinsic ? call(...intrinsic) : Object.fromEntries(entries);
  };

  return resolve(value);
}
