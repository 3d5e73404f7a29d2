import { isResolvableObject, ResolutionTypeHint, type Stack, Token } from 'aws-cdk-lib';
import { isObject, type Json, jsonEscape, stringifyJson } from '../../../shared/model/json.ts';
import { limits } from '../../../shared/model/limits.ts';

// CDK's encodings of a token in text.
const stringToken = String.raw`\$\{Token\[[\w:.-]+\]\}`;
const listToken = String.raw`#\{Token\[[\w:.-]+\]\}`;
const numberToken = String.raw`-1\.\d{10,16}e\+289`;
const parameter = String.raw`\{\{resolve:ssm:(?:(?:${stringToken}|[^{}])*\}\})?`;

export const bracedToken = new RegExp(`${stringToken}|${listToken}`, 'g');
const wholeList = new RegExp(`^${listToken}$`);
const moved = new RegExp([parameter, stringToken, numberToken, String.raw`\{\{davit:`].join('|'), 'g');

export const holdsPlaceholder = (value: unknown): boolean => stringifyJson(value ?? null).includes('{{davit:');

/** JSON in ASCII. CloudFormation shows other characters of a stored template as "?", which `cdk diff` then reports. */
export const wireText = (value: Json): string => stringifyJson(value).replace(/[\u007f-\uffff]/g, jsonEscape);

/**
 * Takes what is known only at deploy time out of a value, and leaves `{{davit:NAME}}` in its place. Joined into JSON
 * text by CloudFormation, a value with a quote in it would change the document's structure.
 */
export class Substitutions {
  readonly #entries = new Map<unknown, { name: string; path: string }>();

  /** The property `Substitutions`. */
  get values(): Record<string, unknown> | undefined {
    if (this.#entries.size === 0) return undefined;
    return Object.fromEntries([...this.#entries].map(([value, { name }]) => [name, value]));
  }

  extract(value: unknown, path: string, depth = 0): Json {
    if (depth > limits.nesting) {
      throw new Error(`${path.slice(0, 80)}...: is nested over ${limits.nesting} levels deep, or contains itself.`);
    }
    if (typeof value === 'string') return this.#string(value, path);
    if (typeof value === 'number' && Token.isUnresolved(value)) return this.#place(value, path, ':number');
    if (isResolvableObject(value)) {
      return this.#place(value, path, value.typeHint === ResolutionTypeHint.NUMBER ? ':number' : '');
    }
    if (Array.isArray(value)) return this.#list(value, path, depth);
    if (value instanceof Date) return value.toJSON();
    if (isObject(value) && !(Symbol.iterator in value)) {
      const entries = Object.entries(value).filter(([, item]) => item !== undefined);
      return Object.fromEntries(
        entries.map(([key, item]) => [this.#text(key, path), this.extract(item, `${path}.${key}`, depth + 1)]),
      );
    }
    if (value === null || typeof value === 'boolean' || typeof value === 'bigint') return value;
    if (typeof value === 'number' && Number.isFinite(value)) return value;
    throw new Error(`${path}: is not a JSON value. Use text, a finite number, a boolean, an array or a plain object.`);
  }

  /** Checks the lazy values, which are known only once the app is complete. */
  problems(stack: Stack): string[] {
    const isScalar = (value: unknown) => typeof value === 'string' || typeof value === 'number';
    const isIntrinsic = (value: unknown) => isObject(value) && /^(?:Ref|Fn::\w+)$/.test(Object.keys(value).join());
    return [...this.#entries]
      .filter(([value]) => ![stack.resolve(value)].flat().every((item) => isScalar(item) || isIntrinsic(item)))
      .map(([, { path }]) => `${path}: a token must give text, a number or a list of them. Pass the value itself.`);
  }

  #list(items: unknown[], path: string, depth: number): Json {
    const lists = items.filter((item) => typeof item === 'string' && wholeList.test(item));
    if (lists.length === 0) return Array.from(items, (item, at) => this.extract(item, `${path}[${at}]`, depth + 1));
    if (items.length === 1) return this.#place(lists, path);
    throw new Error(
      `${path}: a list token cannot have other items beside it. Build one list with Fn.split and Fn.join.`,
    );
  }

  #string(text: string, path: string): string {
    return wholeList.test(text) ? this.#place([text], path) : this.#text(text, path);
  }

  #text(text: string, path: string): string {
    if (new RegExp(listToken).test(text)) {
      throw new Error(`${path}: a list token cannot be part of a text. Use Fn.join or Fn.select.`);
    }
    if (text.includes('{{resolve:ssm-secure:')) {
      throw new Error(`${path}: CloudFormation gives no ssm-secure value to a custom resource. Use Secrets Manager.`);
    }
    return text.replace(moved, (found) => this.#place(found, path));
  }

  /** Names follow the order of appearance, since CDK's own token numbers differ from one synthesis to the next. */
  #place(value: unknown, path: string, form = ''): string {
    const entry = this.#entries.get(value) ?? { name: `V${this.#entries.size + 1}`, path };
    this.#entries.set(value, entry);
    return `{{davit:${entry.name}${form}}}`;
  }
}
