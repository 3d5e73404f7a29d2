import { ArnFormat, type Stack } from 'aws-cdk-lib';
import { type Connections, credentialsOf } from '../../shared/model/connection.ts';

/** The secrets that hold the connections' credentials. */
export function secretArns(stack: Stack, connections: Connections): string[] {
  return Object.entries(connections).flatMap(([name, connection]) =>
    credentialsOf(connection).map((credential) => {
      if (!('secret' in credential)) {
        throw new Error(`Connection ${name}: { env } and { file } work only with davit serve. Use { secret } on AWS.`);
      }
      if (credential.secret.startsWith('arn:')) return credential.secret;
      return stack.formatArn({
        service: 'secretsmanager',
        resource: 'secret',
        // Secrets Manager ends an ARN with six random characters.
        resourceName: `${credential.secret}-??????`,
        arnFormat: ArnFormat.COLON_RESOURCE_NAME,
      });
    }),
  );
}
