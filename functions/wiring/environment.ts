/** A variable that the stack sets for this function. */
export function setting(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`The function's environment has no ${name}.`);
  return value;
}
