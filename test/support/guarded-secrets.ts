// STS and Secrets Manager on loopback. They decide each call by the IAM resources that a stack has at that moment.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll } from 'vitest';

const matches = (pattern: string, value: string) =>
  new RegExp(
    `^${pattern
      .replace(/[^\w?*]/g, '\\$&')
      .replaceAll('?', '.')
      .replaceAll('*', '.*')}$`,
  ).test(value);

/** For a test file's top level. A function calls `${url}/ROLE`, with the logical ID of its own role. */
export async function guardedSecrets(secrets: Record<string, string>, resources: () => object[]) {
  const refused: string[] = [];
  const arnOf = (role: string) => `arn:aws:iam::000000000000:role/${role}`;

  function may(role: string, action: string, resource: string): boolean {
    const policies = resources().flatMap(({ id, Type, Properties }) =>
      Type === 'AWS::IAM::Policy' && Properties.Roles.includes(role)
        ? Properties
        : id === role
          ? (Properties.Policies ?? [])
          : [],
    );
    return policies
      .flatMap(({ PolicyDocument }) => PolicyDocument.Statement)
      .some(
        ({ Action, Resource }) =>
          [Action].flat().includes(action) && [Resource].flat().some((one) => matches(one, resource)),
      );
  }

  // Within one account, a trust policy that names the caller's role is enough.
  function assume(caller: string, body: URLSearchParams): [number, string] {
    const role = resources().find(({ id }) => arnOf(id) === body.get('RoleArn'));
    const trusted = role?.Properties.AssumeRolePolicyDocument.Statement.flatMap(({ Principal }) => Principal.AWS);
    if (!trusted?.includes(arnOf(caller)) || guard.propagating-- > 0) {
      refused.push(`${caller} sts:AssumeRole`);
      return [403, '<ErrorResponse><Error><Type>Sender</Type><Code>AccessDenied</Code></Error></ErrorResponse>'];
    }
    const keys = `<AccessKeyId>${role.id}</AccessKeyId><SecretAccessKey>dummy</SecretAccessKey><SessionToken>dummy</SessionToken>`;
    return [
      200,
      `<AssumeRoleResponse><AssumeRoleResult><Credentials>${keys}</Credentials></AssumeRoleResult></AssumeRoleResponse>`,
    ];
  }

  function read(caller: string, { SecretId }): [number, string] {
    const ARN = `arn:aws:secretsmanager:us-east-1:000000000000:secret:${SecretId}-AbCdEf`;
    if (may(caller, 'secretsmanager:GetSecretValue', ARN))
      return [200, JSON.stringify({ ARN, SecretString: secrets[SecretId] })];
    refused.push(`${caller} secretsmanager:GetSecretValue`);
    return [400, JSON.stringify({ __type: 'AccessDeniedException' })];
  }

  const server = createServer(async (request, response) => {
    const { authorization, 'x-amz-target': target, 'x-amz-security-token': session } = request.headers;
    const caller = session ? /Credential=(\w+)/.exec(authorization)[1] : request.url.replaceAll('/', '');
    const body = await text(request);
    const [status, answer] = target ? read(caller, JSON.parse(body)) : assume(caller, new URLSearchParams(body));
    response.writeHead(status, { 'content-type': target ? 'application/x-amz-json-1.1' : 'text/xml' }).end(answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterAll(() => void server.close().closeAllConnections());
  /** `propagating` is how many more times a role is refused for being new. */
  const guard = { url: `http://127.0.0.1:${server.address().port}`, refused, propagating: 0 };
  return guard;
}
