import { afterEach, expect, it, vi } from 'vitest';
import { respond } from '../../functions/http/respond.ts';
import { logger } from '../../functions/wiring/lambda.ts';

const logged = vi.spyOn(logger, 'error').mockImplementation(() => {});
afterEach(() => logged.mockClear());

const event = {
  routeKey: 'GET /v1/resources/{name}',
  pathParameters: { name: 'shop' },
  headers: {},
  requestContext: { requestId: 'request-1', http: { method: 'GET' }, authorizer: { iam: { userArn: 'me' } } },
};

async function problemWhenTheStoreThrows(error: Error) {
  const { statusCode, body } = await respond({ store: { resources: { get: () => Promise.reject(error) } } }, event);
  return { statusCode, ...JSON.parse(body) };
}

const fromAws = (name: string, message: string) => Object.assign(new Error(message), { name, $metadata: {} });

it("keeps an unexpected error's message out of the answer and the log, and links the two", async () => {
  const problem = await problemWhenTheStoreThrows(new SyntaxError('Unexpected token in "hunter2"'));
  expect(problem).toMatchObject({ statusCode: 500, code: 'InternalFailure' });
  expect(problem.detail).toContain('request-1');
  const [[, { requestId, error }]] = logged.mock.calls;
  expect(requestId).toBe('request-1');
  expect(problem.detail + error.message + error.stack).not.toContain('hunter2');
});

it('names the grant that the function lacks', async () => {
  const denial = fromAws('AccessDeniedException', 'User: api is not authorized to perform: dynamodb:GetItem');
  const problem = await problemWhenTheStoreThrows(denial);
  expect(problem).toMatchObject({ statusCode: 500, detail: expect.stringContaining('dynamodb:GetItem') });
});

it('passes throttling on as 429, so that clients try again', async () => {
  const problem = await problemWhenTheStoreThrows(fromAws('ThrottlingException', 'Rate exceeded'));
  expect(problem).toMatchObject({ statusCode: 429, code: 'Throttling' });
});
