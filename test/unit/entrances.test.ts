import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { allowedSeconds } from '../../functions/custom-resource/request.ts';
import { responseBody } from '../../functions/custom-resource/response.ts';
import { resourceName } from '../../shared/custom-resource/name.ts';
import { substitute } from '../../shared/custom-resource/substitutions.ts';
import { limits } from '../../shared/model/limits.ts';
import { namePattern } from '../../shared/model/names.ts';
import { advanced, isOlder } from '../../shared/model/order.ts';

const seeded = { seed: 5, numRuns: 200 };
const stackId = (name: string) =>
  `arn:aws-us-gov:cloudformation:us-gov-west-1:123456789012:stack/${name}/${'0'.repeat(36)}`;
const longest = {
  stackId: stackId('s'.repeat(128)),
  logicalId: 'L'.repeat(255),
  requestId: 'r'.repeat(36),
  physicalId: 'p'.repeat(128),
};

describe("a custom resource's response", () => {
  const text = fc
    .tuple(fc.string({ unit: 'binary', minLength: 1 }), fc.integer({ min: 1, max: 3000 }))
    .map(([part, times]) => part.repeat(times));

  it('fits 4,096 bytes with as much of the cause as there is room for, and no half character', () => {
    const property = fc.property(text, (message) => {
      const body = responseBody(longest, { operation: 'a.B', error: { code: 'InvalidRequest', message } });
      const [, shown, cut] = /^InvalidRequest: (.*?)(…?) \(Davit operation a\.B\)$/s.exec(JSON.parse(body).Reason);
      expect(Buffer.byteLength(body)).toBeLessThanOrEqual(4096);
      expect(cut ? Buffer.byteLength(body) > 4080 && message.startsWith(shown) : shown === message).toBe(true);
      expect(shown.isWellFormed()).toBe(true);
    });
    fc.assert(property, seeded);
  });

  it('keeps the values that were asked for, and drops warnings and other outputs first', () => {
    const asked = { Name: 'p'.repeat(128), Id: 'i'.repeat(300), Value: 'v'.repeat(limits.requestedOutputBytes - 12) };
    const body = responseBody(longest, {
      operation: 'a.B',
      warnings: ['w'.repeat(900)],
      data: { ...asked, extra: 'e'.repeat(900) },
    });
    expect(Buffer.byteLength(body)).toBeLessThanOrEqual(4096);
    expect(JSON.parse(body).Data).toEqual(asked);
  });

  it('has no reason when there is nothing to say', () => {
    expect(JSON.parse(responseBody(longest, { operation: 'a.B' }))).not.toHaveProperty('Reason');
  });
});

describe("a stack's resource", () => {
  it('has a name that never changes between releases', () => {
    expect(resourceName(stackId('shop'), 'Reader')).toBe('shop.Reader.343f438d');
  });

  it('has a valid name of its own however long its IDs are', () => {
    const names = ['A', 'B'].map((middle) =>
      resourceName(longest.stackId, `${'L'.repeat(9)}${middle}${'L'.repeat(200)}`),
    );
    expect(names).toEqual([expect.stringMatching(namePattern), expect.stringMatching(/^s{63}--L+\.[0-9a-f]{8}$/)]);
    expect(names[0]).not.toBe(names[1]);
  });

  it.each([
    [undefined, 3420],
    ['3600', 3420],
    ['60', 40],
    ['soon', 3420],
  ])('with a ServiceTimeout of %s may work for %i seconds', (ServiceTimeout, seconds) => {
    expect(allowedSeconds({ properties: { ServiceTimeout } })).toBe(seconds);
  });
});

describe('substitution', () => {
  it('puts any text in place, and does nothing else', () => {
    const property = fc.property(
      fc.string({ unit: fc.constantFrom('{{davit:A}}', '$&', '"', '\n', '\\', 'x') }),
      (A) => {
        expect(substitute({ 'k{{davit:A}}': ['{{davit:A}}', '<{{davit:A}}>', 1] }, { A })).toEqual({
          [`k${A}`]: [A, `<${A}>`, 1],
        });
      },
    );
    fc.assert(property, seeded);
  });

  it('gives whole values that are lists and exact numbers', () => {
    const values = { LIST: ['a', 'b'], BIG: '9007199254740993' };
    expect(substitute(['{{davit:LIST}}', '{{davit:BIG:number}}'], values)).toEqual([['a', 'b'], 9007199254740993n]);
  });

  it.each([
    ['{{davit:constructor}}', 'has no "constructor"'],
    ['{{davit:TEXT:number}}', 'must be a number'],
    ['in {{davit:LIST}}', 'is a list'],
    ['{{davit:TEXT}}'.repeat(400), 'too large'],
  ])('refuses what cannot be filled in (%#)', (text, cause) => {
    expect(() => substitute(text, { TEXT: 'x'.repeat(100_000), LIST: [] })).toThrow(cause);
  });
});

describe('the order of commands', () => {
  const lastToRun = (arrivals) =>
    arrivals
      .map((command, index) => ({ ...command, operation: `a.${index}` }))
      .reduce((last, command) => (isOlder(command, last) ? last : advanced(command, last)), undefined);

  it('goes by sequence, then time, then arrival', () => {
    const small = fc.integer({ min: 8, max: 11 });
    const property = fc.property(
      fc.array(fc.tuple(small, small), { minLength: 1, maxLength: 9 }),
      fc.boolean(),
      (pairs, counted) => {
        const arrivals = pairs.map(([sequence, time], index) => ({
          sequence: counted ? String(sequence) : undefined,
          time,
          index,
        }));
        const newest = arrivals.toSorted((a, b) => (counted && a.sequence - b.sequence) || a.time - b.time).at(-1);
        expect(lastToRun(arrivals).index).toBe(newest.index);
      },
    );
    fc.assert(property, seeded);
  });

  it('remembers a sequence across a command that has none', () => {
    expect(lastToRun([{ sequence: '5', time: 1 }, { time: 2 }, { sequence: '4', time: 3 }]).time).toBe(2);
  });
});
