// What a resource has to come after: the service, and the connections that it may use.
import { Stack, Token } from 'aws-cdk-lib';
import { Dependable, type IConstruct, type IDependable } from 'constructs';

const registered = new WeakMap<IConstruct, Map<string, IConstruct>>();

/** The app's `Connection` constructs for a service, by name. */
export const connectionsOf = (davit: IConstruct): Map<string, IConstruct> => registered.get(davit) ?? new Map();

export function registerConnection(davit: IConstruct, name: string, connection: IConstruct): void {
  if (connectionsOf(davit).has(name)) throw new Error(`There is already a connection called ${name}.`);
  registered.set(davit, connectionsOf(davit).set(name, connection));
}

/**
 * `names` are the connections that the resource names. One that names none, or names one by a token, comes after all
 * that it can without a new dependency between stacks. This is read at synthesis, so later connections count too.
 */
export function prerequisites(davit: IConstruct, resource: IConstruct, names: string[]): IDependable {
  const dependable = {};
  Dependable.implement(dependable, {
    get dependencyRoots() {
      const all = [...connectionsOf(davit)];
      const isVague = names.length === 0 || names.some((name) => Token.isUnresolved(name));
      const isNear = (connection: IConstruct) =>
        [davit, resource].some((one) => Stack.of(one) === Stack.of(connection));
      const used = all.filter(([name, connection]) => names.includes(name) || (isVague && isNear(connection)));
      // With an EKS cluster, the connection's parent holds the access entry.
      const rootOf = ([, connection]: [string, IConstruct]) =>
        connection.node.scopes.find(({ node }) => node.scope === davit) ?? connection;
      const roots = new Set(all.map(rootOf));
      const service = davit.node.children.filter((child) => !roots.has(child));
      return [...service, ...used.map(rootOf)];
    },
  });
  return dependable;
}
