import { sizeLimit } from '../text-problem.ts';

/** Why YAML can have no value, beyond what the parser says. */
export const refusals = {
  anchorName: 'an anchor is named with letters, digits, - and _. Quote a value that starts with & or *.',
  noAnchor: 'this alias has no anchor above it in its document. Quote a value that starts with *.',
  cycle: 'this alias is inside its own anchor',
  bomb: `aliases make the input larger than ${sizeLimit}`,
  foldedSeparator: 'a block after > holds U+2028 or U+2029. Use | or double quotes.',
  indicator: 'inside brackets, quote a value that starts with ? or :',
  mistagged: 'this value is not what its tag says, or is binary but no UTF-8 text',
  notFinite: 'JSON has no infinity and no NaN. If this is text, quote it.',
  nullKey: 'a key is empty or null. Quote it.',
  collectionKey: 'a key is a mapping or a list. Is a {{ template }} left unfilled?',
  unmergeable: '<< takes a mapping, or a list of mappings',
  fence: 'this is a Markdown code fence. Remove it, and the one at the other end.',
  slashes: 'neither JSON nor YAML has // comments. Remove it, or start it with #.',
  noBreakSpace: 'this is a no-break space (U+00A0), as copied from a web page. Use a plain space.',
  afterEnd: 'kubectl would ignore what follows this end mark. Put --- after it.',
};
