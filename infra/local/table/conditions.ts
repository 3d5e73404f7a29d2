// dynalite parses a condition anew for every write, which takes longer than the write itself. The store has only a few.
import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';

type Values = Record<string, { S?: string }>;

interface Context {
  attrNames?: object;
  attrVals?: Values;
  /** The parser deletes each value that it meets, and dynalite refuses a call that has any left. */
  unusedAttrVals: Record<string, boolean>;
}

/** Gives a tree that holds the values, or a message. */
type Parse = (expression: string, options: { context: Context }) => object | string;

/** The parser checks the values of these two, and only the type of any other. */
const checksValues = /between|attribute_type/i;

/** Makes dynalite parse each condition on strings once, and put later calls' values into a copy of that tree. */
export function reuseParsedConditions(): void {
  const parser: { parse: Parse } = createRequire(import.meta.url)('dynalite/db/conditionParser');
  const { parse } = parser;
  const trees = new LRUCache<string, string>({ max: 100 });

  /** As JSON, with each value's name in place of the value. Undefined if dynalite would refuse the call. */
  function treeOf(expression: string, context: Context, names: string[]): string | undefined {
    const attrVals = Object.fromEntries(names.map((name) => [name, { S: name }]));
    const unusedAttrVals = Object.fromEntries(names.map((name) => [name, true]));
    const tree = parse(expression, { context: { ...context, attrVals, unusedAttrVals } });
    return typeof tree === 'string' || Object.keys(unusedAttrVals).length > 0 ? undefined : JSON.stringify(tree);
  }

  parser.parse = (expression, { context }) => {
    const values = context.attrVals ?? {};
    const names = Object.keys(values);
    if (context.attrNames || checksValues.test(expression) || names.some((name) => values[name]?.S === undefined)) {
      return parse(expression, { context });
    }
    const key = JSON.stringify([expression, names]);
    const tree = trees.get(key) ?? treeOf(expression, context, names);
    if (!tree) return parse(expression, { context });
    trees.set(key, tree);
    for (const name of names) delete context.unusedAttrVals[name];
    return JSON.parse(tree, (_key, node) => (typeof node?.S === 'string' ? values[node.S] : node));
  };
}
