// How far the preview of one stack and its nested stacks has got, and which values it knows so far.
import type { DavitClient } from '../../shared/client/index.ts';
import { DavitError, someOf } from '../../shared/model/errors.ts';
import { assetsBeside, type StackSource } from './assembly.ts';
import { type Contents, contentsOf, type Declared } from './declared.ts';
import { findDeployed } from './deployed.ts';
import type { Item } from './item.ts';
import { attributeValue, previousValues } from './known-values.ts';
import { type LateValue, LateValues, type Value } from './late-values.ts';
import type { Family } from './stack-scope.ts';

export class StackPreview {
  readonly items = new Map<string, Item>();
  /** The names of the late values that are taken from the last deployment. */
  readonly #assumed = new Set<string>();
  readonly family: Family;
  readonly contents: Contents;
  readonly #previous: Map<string, Value>;

  constructor(family: Family, contents: Contents, previous: Map<string, Value>) {
    this.family = family;
    this.contents = contents;
    this.#previous = previous;
  }

  valueFor(late: LateValue): Value | undefined {
    const { name, marker, source, fallback } = late;
    if (source) {
      const resource = this.contents.declared.find(({ path }) => path === source.resource);
      const item = this.items.get(source.resource);
      return resource && item && attributeValue(late, resource, item, this.#previous);
    }
    const previous = this.#previous.get(marker);
    if (previous !== undefined) this.#assumed.add(name);
    else if (fallback !== undefined) this.family.defaulted.add(name);
    return previous ?? fallback;
  }

  /** The resources that are yet to be planned, and that need no attribute of another such resource. */
  next(): Declared[] {
    const waiting = this.contents.declared.filter(({ path }) => !this.items.has(path));
    const paths = new Set(waiting.map(({ path }) => path));
    const ready = waiting.filter(({ properties }) =>
      this.family.values.within(properties).every(({ source }) => !paths.has(source?.resource ?? '')),
    );
    if (ready.length > 0 || waiting.length === 0) return ready;
    throw new DavitError('InvalidRequest', `Some of these refer to each other in a circle: ${someOf([...paths])}.`);
  }

  get warnings(): string[] {
    const { root, defaulted } = this.family;
    const taken = (names: Set<string>, as: string) =>
      names.size > 0 ? [`${root.name}: ${as}: ${someOf([...names].sort(), 30)}. To change one, use --parameter.`] : [];
    return [
      ...this.contents.warnings,
      ...taken(this.#assumed, 'these are taken to keep their deployed values'),
      ...taken(defaulted, 'these are taken to have their defaults'),
    ];
  }
}

export async function openStack(
  davit: DavitClient,
  root: StackSource,
  given: Map<string, string>,
): Promise<StackPreview> {
  const deployed = await findDeployed(davit, root);
  const [assets, values] = [assetsBeside(root.templateFile), new LateValues(given)];
  const family = { root, deployed, assets, values, defaulted: new Set<string>() };
  const contents = contentsOf(family);
  return new StackPreview(family, contents, await previousValues(contents));
}
