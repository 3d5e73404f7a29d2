import { type Position, sizeLimit, TextProblem, tooDeep } from '../text-problem.ts';

export const leftOpen = 'a quote or bracket is never closed';

/**
 * Plain words for js-yaml's reasons. The first rows replace every reason that quotes the input, which may be secret.
 */
const explanations: [RegExp, string][] = [
  [
    /directive|declared suffix/i,
    'kubectl takes no % directives. Remove the line, or quote a value that starts with %.',
  ],
  [/\btag\b/, 'this tag is not valid. Quote a value that starts with !.'],
  [/^nesting/, tooDeep],
  [/^tab characters/, 'a tab is used to indent. Use spaces.'],
  [/^deficient/, 'too many lines inside quotes or brackets lack indentation. Indent them deeper than their key.'],
  [/^bad indentation/, 'this does not fit the lines above. Check the indentation, and quote a value that holds ": ".'],
  [/quoted scalar$/, 'a quote is never closed'],
  [/flow collection$/, 'a bracket is never closed'],
  [/^missed comma/, 'a comma or a closing bracket is missing'],
  [/escape|hexadecimal|code point/, 'this escape is not valid. Double the backslash, or use single quotes.'],
  [/printable|JSON character|null byte/, 'a control character must be written as an escape, in double quotes'],
  [/multiline key|after a mapping key/, 'a key is expected here or on the line above, followed by a colon and a space'],
  [/document separator/, 'this does not belong to the document above. Check the indentation, or put --- between them.'],
];

const nearbyLines = 5;

/** `runOns` are the places where a quote or bracket went on in a line that was not indented for it. */
export function explain(reason: string, position: Position, runOns: Position[]): TextProblem {
  const message = explanations.find(([pattern]) => pattern.test(reason))?.[1] ?? reason;
  // A quote or bracket that was left open swallows the lines after it, and the parser stumbles only later.
  let first: Position | undefined;
  for (const runOn of runOns.toReversed()) {
    if (runOn.line < (first ?? position).line - nearbyLines) break;
    first = runOn;
  }
  if (!first) return new TextProblem(message, position);
  const stop = `Reading stopped at line ${position.line}, column ${position.column}: ${message}`;
  return new TextProblem(`a quote or bracket above this line may be left open. ${stop}`, first);
}

/** Messages for YAML that is refused for a reason that the parser does not give. */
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

/** Indentation, a list's dash or a key. Only a plain space can follow these. */
const syntaxOnly = /^[ -]*(?:\w[\w./-]*:)?$/;

/** Finds what copying from a web page has left on the line where parsing failed, or on the line above. */
export function pastedProblem(text: string, firstLine: number, stop: Position): TextProblem | undefined {
  if (text.startsWith('//')) return new TextProblem(refusals.slashes, { line: firstLine, column: 1 });
  const lines = text.split('\n', stop.line - firstLine + 1);
  for (const line of [stop.line - 1, stop.line]) {
    const content = lines[line - firstLine] ?? '';
    if (content.startsWith('```')) return new TextProblem(refusals.fence, { line, column: 1 });
    const at = content.indexOf('\u00a0');
    if (at >= 0 && syntaxOnly.test(content.slice(0, at)))
      return new TextProblem(refusals.noBreakSpace, { line, column: at + 1 });
  }
  return undefined;
}
