import type { Failure } from '../../shared/model/errors.ts';
import type { ReturnAddress } from '../../shared/model/stack.ts';

/** The result of an operation, as it is reported to CloudFormation. */
export interface Answer {
  operation?: string;
  error?: Failure;
  warnings?: string[];
  /** What `Fn::GetAtt` reads. */
  data?: Record<string, string>;
}

/** CloudFormation's limit for a response. Above it, the stack shows a generic error in place of ours. */
const maxBytes = 4096;

const fits = (body: object) => Buffer.byteLength(JSON.stringify(body)) <= maxBytes;

/** The response's JSON. To fit the size limit, attributes are dropped from the end and the reason is shortened. */
export function responseBody(to: ReturnAddress, { operation, error, warnings = [], data }: Answer): string {
  const head = {
    Status: error ? 'FAILED' : 'SUCCESS',
    PhysicalResourceId: to.physicalId,
    StackId: to.stackId,
    RequestId: to.requestId,
    LogicalResourceId: to.logicalId,
  };
  const entries = Object.entries(data ?? {});
  while (!fits({ ...head, Data: Object.fromEntries(entries) }) && entries.pop());
  const body = { ...head, Data: data && Object.fromEntries(entries) };

  const text = [...(error ? `${error.code}: ${error.message}` : warnings.join(' ')).slice(0, maxBytes + 1)];
  const withReason = (length: number) => {
    const cut = `${text.slice(0, length).join('')}${length < text.length ? '…' : ''}`;
    return { ...body, Reason: operation ? `${cut} (Davit operation ${operation})` : cut };
  };
  let longest = 0;
  for (let step = maxBytes; step >= 1; step /= 2) {
    if (longest + step <= text.length && fits(withReason(longest + step))) longest += step;
  }
  return JSON.stringify(longest > 0 ? withReason(longest) : body);
}
