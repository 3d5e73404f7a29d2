/** The intrinsic functions that the tests' templates use. `lookUp(name, attribute)` gives a reference's value. */
export function resolved(node, lookUp) {
  if (Array.isArray(node)) return node.map((item) => resolved(item, lookUp));
  if (node === null) throw new Error('Template format error: null is not allowed.');
  // Every number and boolean reaches a custom resource as a string.
  if (typeof node !== 'object') return String(node);
  const entries = Object.entries(node).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, resolved(value, lookUp)]],
  );
  const [[name, argument] = []] = entries;
  if (name === 'Ref' || name === 'Fn::ImportValue') return lookUp(argument);
  if (name === 'Fn::GetAtt') return lookUp(...argument);
  if (name === 'Fn::Join') return argument[1].join(argument[0]);
  if (name === 'Fn::Split') return argument[1].split(argument[0]);
  if (name === 'Fn::Select') return argument[1][argument[0]] ?? '';
  if (name === 'Fn::Sub') return argument.replace(/\$\{([^}]+)\}/g, (_whole, key) => lookUp(...key.split('.')));
  if (name?.startsWith('Fn::')) throw new Error(`${name} is not simulated.`);
  return Object.fromEntries(entries);
}

/** The logical IDs, each after those that it refers to or depends on. */
export function inOrder(resources): string[] {
  const order = new Set<string>();
  function visit(id: string) {
    if (!resources[id] || order.has(id)) return;
    for (const other of [resources[id].DependsOn ?? []].flat()) visit(other);
    resolved(resources[id].Properties ?? {}, (other) => {
      visit(other);
      return '';
    });
    order.add(id);
  }
  for (const id of Object.keys(resources)) visit(id);
  return [...order];
}
