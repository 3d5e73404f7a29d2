import type { Peer } from './wire.ts';

/** AWS, as one function calls it. The SDK does not retry this failure, so it reaches the handler. */
export const aws = (caller: string, url: () => string): Peer => ({
  url,
  describe({ headers }, body) {
    // Only Lambda's calls have no target.
    const action = String(headers['x-amz-target'] ?? 'Invoke').replace(/^.*\./, '');
    const [, kind = ''] = /"S":"([a-z]+)#/.exec(body) ?? [];
    return {
      what: `${caller} ${action} ${kind}`.trim(),
      writes: !/Get|Query|Decrypt|Describe|Generate|Invoke/.test(action),
      aws: true,
      table: String(headers['x-amz-target']).startsWith('DynamoDB'),
    };
  },
  failure: () => ({ status: 400, body: JSON.stringify({ __type: 'InjectedFault', message: 'Broken on purpose' }) }),
});

/** Whatever differs from one run to the next. */
const varying =
  /life-[a-z\d]+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|(?<=nodetemplates\/).+|(?<=\/nodes\/).+|[^/]+\/pods\/.+(?=\/eviction)/g;

export const service = (name: string, url: string, ca?: Buffer): Peer => ({
  url: () => url,
  ca,
  describe({ method, url }, body) {
    const dryRun = (method === 'DELETE' ? body : url).includes('dryRun');
    const path = url.split('?')[0].replace(varying, '*');
    return { what: `${name} ${method} ${path}${dryRun ? ' (dry run)' : ''}`, writes: method !== 'GET' && !dryRun };
  },
  failure: (acted) => (acted ? undefined : { status: 503, body: '{}' }),
});
