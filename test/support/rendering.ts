import { paletteFor } from '../../cli/terminal/output.ts';
import type { Operation } from '../../shared/model/operation.ts';

export const plain = paletteFor({}, {});

/** A finished plan without changes, unless overridden. */
export function operation(overrides: Partial<Operation>): Operation {
  return {
    id: 'shop.1',
    resource: 'shop',
    action: 'plan',
    status: 'succeeded',
    caller: 'me',
    execution: 'arn',
    createdAt: '2030-01-01T00:00:00.000Z',
    deadline: '2030-01-01T00:05:00.000Z',
    finishedAt: '2030-01-01T00:00:01.500Z',
    message: '',
    changes: [],
    summary: {},
    waitingOn: [],
    warnings: [],
    error: null,
    rollback: null,
    version: '1',
    ...overrides,
  };
}
