import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { hasCode } from '../../shared/model/errors.ts';
import { readDocuments } from '../../shared/model/input/documents.ts';
import { limits } from '../../shared/model/limits.ts';

function refusal(text: string): string | undefined {
  try {
    readDocuments(text, 'app.yaml');
    return undefined;
  } catch (error) {
    if (hasCode(error, 'InvalidRequest')) return error.message;
    throw error;
  }
}

describe('broken input', () => {
  it.each([
    ['a tab', 'a:\n\tb: hunter2', '2:1', 'tab'],
    ['a code fence', '```yaml\na: hunter2\n```\n', '1:1', 'code fence'],
    ['a comment above JSON', '// note\n{\n  "a": "hunter2",\n  "b": 1\n}', '1:1', '// comments'],
    ['a closing code fence', 'a: 1\n---\nb: hunter2\n```\n', '4:1', 'code fence'],
    ['a no-break space after a key', '# one\na:\u00a0hunter2\nb: 1', '2:3', 'no-break space'],
    ['no-break spaces as indentation', 'a:\n\u00a0\u00a0b: hunter2', '2:1', 'no-break space'],
    ['a later document', 'a: 1\r\n---\r\nb: 1\r\n  c: hunter2', '4:4', 'indentation'],
    ['an open quote', 'a: 1\nb: "hunter2\nc: 1\nd: 2', '3:1', 'left open'],
    ['an open bracket', 'a: [hunter2', '1:12', 'never closed'],
    ['a problem after a repaired line', 'a: [\n1, *hunter2]', '2:4', 'no anchor'],
    ['an unknown escape', 'a: "hunter2\\q"', '1:13', 'escape'],
    ['an anchor of another document', 'a: &hunter2 1\n---\nb: *hunter2', '3:4', 'no anchor'],
    ['a value that looks like an anchor', 'a: &hunter2%x', '1:4', 'Quote'],
    ['a value that looks like a tag', 'a: !hunter2!x', '1:14', 'Quote'],
    ['a value that defies its tag', 'a: !!int hunter2', '1:4', 'tag'],
    ['binary that is no text', 'a: !!binary /w==', '1:4', 'UTF-8'],
    ['infinity', 'a: .inf', '1:4', 'infinity'],
    ['a null key', '~: hunter2', '1:1', 'null'],
    ['an unfilled template', 'a: {{ hunter2 }}', '1:5', 'template'],
    ['a merge of a scalar', '<<: hunter2', '1:5', 'mapping'],
    ['content after a separator', 'a: 1\n--- hunter2', '2:4', 'comment'],
    ['content after an end mark', 'a: 1\n...\nb: hunter2', '2:1', 'ignore'],
    ['a directive', '%YAML 1.1\n---\na: 1', '1:10', 'directives'],
    ['a cycle', 'a: &hunter2 [*hunter2]', '1:14', 'its own anchor'],
    ['JSON without a comma', '{"a":1}\n{"a":"hunter2" "b":1}', '2:16', 'comma'],
    ['JSON that breaks in mid-line', '{"a":1}{"a":"hunter2" "b":1}', '1:23', 'comma'],
    ['JSON that is cut short', '{"a":"hunter2', '1:14', 'never closed'],
    ['a JSON number past any float', '{"a":1e999}', '1:6', 'too large'],
  ])('names the place and cause of %s, and no value', (_name, text, position, cause) => {
    expect(refusal(text)).toMatch(new RegExp(`^app.yaml:${position}: .*${cause}`));
    expect(refusal(text)).not.toContain('hunter2');
  });

  it('is refused with a position and without its words, whatever it is', () => {
    const token = fc.constantFrom(
      ...'hunter2|hunter2|: |- |\n|\n |"|\'|[|]|{|}|,|&|*|!|!!|!<|%|%TAG |#|\\|>|?|\t|<<'.split('|'),
    );
    fc.assert(
      fc.property(fc.array(token, { maxLength: 12, size: 'max' }), (tokens) => {
        const message = refusal(tokens.join(''));
        if (message !== undefined) expect(message).toMatch(/^app\.yaml:[1-9]\d*:[1-9]\d*: (?!.*hunter2)/);
      }),
      { seed: 3, numRuns: 3000 },
    );
  });
});

describe('the limits', () => {
  const brackets = (levels: number, inside = '') => '['.repeat(levels) + inside + ']'.repeat(levels);

  it.each<[string, (levels: number) => string]>([
    ['JSON', brackets],
    ['flow YAML', (levels) => `a: ${brackets(levels - 1, 'x')}`],
    ['block YAML', (levels) => `${'- '.repeat(levels - 1)}a: x`],
    ['aliases', (levels) => `a: &x ${brackets(100)}\nb: ${brackets(levels - 101, '*x')}`],
  ])('allow the deepest nesting and no more in %s', (_name, nested) => {
    expect(refusal(nested(limits.nesting))).toBeUndefined();
    expect(refusal(nested(limits.nesting + 1))).toContain('levels deep');
    expect(refusal(nested(100_000))).toContain('levels deep');
  });

  const bomb = (steps: number, wrap: (aliases: string) => string) =>
    Array.from({ length: steps }, (_, step) => `a${step + 1}: &a${step + 1} ${wrap(`*a${step},`.repeat(9))}`).join(
      '\n',
    );

  it.each([
    ['lists', `a0: &a0 []\n${bomb(30, (aliases) => `[${aliases}]`)}`],
    ['merges', `a0: &a0 {k: v}\n${bomb(30, (aliases) => `{<<: [${aliases}]}`)}`],
    ['many documents', `a0: &a0 ${'x'.repeat(10_000)}\n${bomb(3, (aliases) => `[${aliases}]`)}\n---\n`.repeat(10)],
  ])('refuse an alias bomb of %s', (_name, text) => {
    expect(refusal(text)).toContain('aliases make the input larger than 32 MiB');
  });

  it('refuse text that is too large', () => {
    expect(refusal('#'.repeat(limits.unpackedBytes + 1))).toContain('larger than 32 MiB');
  });

  it('give up on repairing indentation without end, and say what to do', () => {
    expect(refusal(`a: "${`${'x'.repeat(1000)}\n`.repeat(1000)}"`)).toContain('Indent them');
  });
});
