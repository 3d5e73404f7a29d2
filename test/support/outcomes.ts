import { expect } from 'vitest';

/** Asserts that an operation succeeded, and gives it. */
export async function succeeds(pending) {
  const operation = await pending;
  expect({ status: operation.status, error: operation.error }).toEqual({ status: 'succeeded', error: null });
  return operation;
}

/** Asserts that an operation failed or was refused with this code, and gives the message. */
export async function fails(pending, code: string): Promise<string> {
  const { error } = await pending;
  expect(error).toEqual({ code, message: expect.any(String) });
  return error.message;
}

/** Each object's action, by provider ID. */
export const actionsOf = ({ changes }) => Object.fromEntries(changes.map(({ id, action }) => [id, action]));
