import { type Position, TextProblem, tooDeep } from '../text-problem.ts';

export const leftOpen = 'a quote or bracket is never closed';

/** The first rows also replace every reason in which the parser quotes its input. */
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
