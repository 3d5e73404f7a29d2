/** Whether a rule's text names this kind as kubectl takes it: in any case, singular or plural, with or without its group. */
export function namesKind(text: string, { group, kind }: { group: string; kind: string }): boolean {
  const names = [kind, `${kind}s`, `${kind}es`, kind.replace(/y$/, 'ies')];
  const spellings = [...names, ...names.map((one) => `${one}.${group}`), `${group || '_'}/${kind}`];
  return spellings.some((spelling) => spelling.toLowerCase() === text.toLowerCase());
}
