import { type Position, TextProblem } from '../text-problem.ts';
import { refusals } from './refusals.ts';

/** Indentation, a list's dash or a key: what only a plain space can follow. */
const syntaxOnly = /^[ -]*(?:\w[\w./-]*:)?$/;

/** What copying from a web page has left on the line where the parser stumbled, or on the one above. */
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
