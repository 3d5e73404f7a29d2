import * as z from 'zod';
import { cancelOperation, listOperations, watchOperation } from '../../../shared/engine/operations.ts';
import { checkName } from '../../../shared/model/names.ts';
import { endpoint, paging } from '../endpoint.ts';

/**
 * The longest that a request is held open. The function has 29 seconds, and `lambda` reserves the last 8 for answering.
 */
const longestWaitSeconds = 20;

export const list = endpoint({
  operationId: 'listOperations',
  summary: "List a resource's operations, newest first and without their changes",
  query: paging(/^[0-9A-Z]{26}$/),
  answer: 'OperationPage',
  handle: (services, { name, query }) => listOperations(services, checkName(name), query.cursor, query.limit),
});

export const show = endpoint({
  operationId: 'getOperation',
  summary: 'Show an operation, at once or when it next changes',
  query: {
    wait: z
      .number()
      .min(0)
      .default(0)
      .describe(`Wait up to this many seconds for the operation to change. The longest wait is ${longestWaitSeconds}.`),
    after: z
      .string()
      .min(1)
      .optional()
      .describe('The version that you last saw. If the operation has another version, the response comes at once.'),
  },
  answer: 'Operation',
  handle: (services, { id, query }) =>
    watchOperation(services, id, Math.min(query.wait, longestWaitSeconds), query.after),
});

export const cancel = endpoint({
  operationId: 'cancelOperation',
  summary: 'Ask an operation to stop at its next safe point',
  query: {},
  answer: 'Operation',
  handle: (services, { id }) => cancelOperation(services, id),
});
