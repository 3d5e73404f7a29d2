import {
  type AliasEvent,
  COLLECTION_STYLE,
  EVENT_ID,
  type MappingEvent,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from 'js-yaml';
import { isObject, type Json, type JsonObject } from '../../json.ts';
import { limits } from '../../limits.ts';
import { type Budget, tooMany } from '../budget.ts';
import { tooDeep } from '../text-problem.ts';
import { refusals } from './explain.ts';
import type { Parsed } from './parse.ts';
import { plainScalar, type Scalar } from './plain-scalar.ts';
import { scalarText } from './scalar-text.ts';
import { jsonScalar, keyText, shortTag, taggedScalar } from './scalars.ts';

interface Node {
  value: Scalar | Json[] | JsonObject;
  offset: number;
  /**
   * The size with aliases expanded. Aliases share their values until the end, so an alias bomb is measured without
   * being built.
   */
  bytes: number;
  levels: number;
  role?: 'alias' | 'merge';
}

// A rough memory cost for each node, so that an alias bomb of empty lists counts too.
const bytesPerNode = 16;

/** js-yaml's own constructor has other rules than Go's for merges, keys and tags, and cannot measure aliases. */
export function buildValue({ events, text, problemAt }: Parsed, budget: Budget): Json {
  const anchors = new Map<string, { node?: Node }>();
  let next = 1;
  let offset = 0;
  let shared = false;

  function read(inFlow: boolean): Node | undefined {
    const event = events[next++];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return undefined;
    if (--budget.spareValues < 0) throw problemAt(offset, tooMany.values);
    if (event.type === EVENT_ID.ALIAS) return alias(event);
    const anchor: { node?: Node } = {};
    if (event.anchorStart >= 0) anchors.set(anchorName(event), anchor);
    anchor.node = event.type === EVENT_ID.SCALAR ? scalar(event, inFlow) : collection(event);
    return anchor.node;
  }

  function anchorName({ anchorStart, anchorEnd }: { anchorStart: number; anchorEnd: number }): string {
    const name = text.slice(anchorStart, anchorEnd);
    if (/^[\w-]+$/.test(name)) return name;
    throw problemAt(anchorStart - 1, refusals.anchorName);
  }

  function alias(event: AliasEvent): Node {
    offset = event.anchorStart - 1;
    const anchor = anchors.get(anchorName(event));
    if (!anchor) throw problemAt(offset, refusals.noAnchor);
    if (!anchor.node) throw problemAt(offset, refusals.cycle);
    budget.spareBytes -= anchor.node.bytes;
    if (budget.spareBytes < 0) throw problemAt(offset, refusals.bomb);
    shared = true;
    return { ...anchor.node, offset, role: 'alias' };
  }

  function scalar(event: ScalarEvent, inFlow: boolean): Node {
    offset = Math.max(offset, event.valueStart, event.tagStart);
    const content = scalarText(text, event);
    if (content === undefined) throw problemAt(offset, refusals.foldedSeparator);
    const tag = event.tagStart < 0 ? '' : shortTag(text.slice(event.tagStart, event.tagEnd));
    const plain = event.style === SCALAR_STYLE.PLAIN;
    if (plain && inFlow && /^[?:]/.test(content)) throw problemAt(offset, refusals.indicator);
    const value = tag ? taggedScalar(tag, content) : plain ? plainScalar(content) : content;
    if (value === undefined) throw problemAt(event.tagStart, refusals.mistagged);
    const merges = content === '<<' && (tag ? tag === '!' || tag === '!!merge' : plain);
    return { value, offset, bytes: content.length + bytesPerNode, levels: 0, role: merges ? 'merge' : undefined };
  }

  function collection(event: SequenceEvent | MappingEvent): Node {
    offset = event.start;
    const value: Json[] | JsonObject = event.type === EVENT_ID.SEQUENCE ? [] : {};
    const node: Node = { value, offset, bytes: bytesPerNode, levels: 1 };
    const inFlow = event.style === COLLECTION_STYLE.FLOW;
    let key: Node | undefined;
    for (let child = read(inFlow); child; child = read(inFlow)) {
      node.bytes += child.bytes;
      node.levels = Math.max(node.levels, key?.role === 'merge' ? child.levels : child.levels + 1);
      if (node.levels > limits.nesting) throw problemAt(child.offset, tooDeep);
      if (Array.isArray(value)) value.push(json(child));
      else if (key?.role === 'merge') merge(value, child);
      else if (key) put(value, name(key), json(child));
      key = key || Array.isArray(value) ? undefined : child;
    }
    return node;
  }

  function json({ value, offset }: Node): Json {
    const result = typeof value === 'object' ? value : jsonScalar(value);
    if (result === undefined) throw problemAt(offset, refusals.notFinite);
    return result;
  }

  function name({ value, offset }: Node): string {
    // Lines that are indented with no-break spaces parse, as keys of the mapping above.
    if (text[offset] === '\u00a0' && /\s/.test(text.charAt(offset - 1))) throw problemAt(offset, refusals.noBreakSpace);
    if (typeof value !== 'object') return keyText(value);
    throw problemAt(offset, value === null ? refusals.nullKey : refusals.collectionKey);
  }

  /** Unlike the YAML specification, Go lets a merge overwrite the keys above it. */
  function merge(target: JsonObject, { value, offset, role }: Node): void {
    for (const source of Array.isArray(value) && role !== 'alias' ? value.toReversed() : [value]) {
      if (!isObject(source)) throw problemAt(offset, refusals.unmergeable);
      for (const [key, item] of Object.entries(source)) put(target, key, item);
    }
  }

  const root = read(false);
  if (events.length > next + 1) {
    throw problemAt(text.indexOf('\n...', offset) + 1, refusals.afterEnd);
  }
  if (!root) return null;
  return shared ? unshared(json(root)) : json(root);
}

/** Assigning to `__proto__` would change the prototype instead of adding a key. */
function put(target: JsonObject, key: string, value: Json | undefined): void {
  if (key !== '__proto__') target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A deep copy in which no two places share a node. `structuredClone` would keep them shared. */
function unshared(value: Json): Json {
  if (Array.isArray(value)) return value.map(unshared);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unshared(item ?? null)]));
}
