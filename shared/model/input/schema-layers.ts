import type * as z from 'zod';

export type Schema = z.core.$ZodType;

/** A schema and the schemas that it wraps (`optional`, say), down to the one that gives the input's type. */
export function layersOf(schema: Schema): Schema[] {
  const inner = wrappedBy(schema);
  return inner ? [schema, ...layersOf(inner)] : [schema];
}

export function formOf(schema: Schema) {
  return definitionOf(layersOf(schema).at(-1) ?? schema);
}

export function takesNull(schema: Schema): boolean {
  const form = formOf(schema);
  if (form.type === 'union' && form.options.some(takesNull)) return true;
  if (form.type === 'literal' && form.values.includes(null)) return true;
  return layersOf(schema).some((layer) => ['nullable', 'null', 'unknown', 'any'].includes(layer._zod.def.type));
}

function definitionOf(schema: Schema) {
  return (schema as z.core.$ZodTypes)._zod.def;
}

function wrappedBy(schema: Schema): Schema | undefined {
  const definition = definitionOf(schema);
  if ('innerType' in definition) return definition.innerType;
  if (definition.type === 'lazy') return (schema as z.core.$ZodLazy)._zod.innerType;
  if (definition.type !== 'pipe') return undefined;
  // `z.preprocess` starts with a function, which says nothing about the form.
  return definition.in._zod.def.type === 'transform' ? definition.out : definition.in;
}
