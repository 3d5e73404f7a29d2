import { devNull } from 'node:os';
import type { Credentials } from '../gateway/keyring.ts';
import { region } from '../template/names.ts';

interface Placement {
  name: string;
  memorySize: number;
  code: string;
  endpoint: string;
  credentials: Credentials;
}

/**
 * Lambda's variables on top of the host's, which exec plugins and `{ env }` credentials need. The host's AWS variables
 * would send the handlers' clients to real AWS, so they are set aside, and given back only to exec plugins.
 */
export function environment(host: NodeJS.ProcessEnv, placement: Placement): NodeJS.ProcessEnv {
  const inherited = Object.entries(host);
  const isAws = ([name]: [string, unknown]) => name.toUpperCase().startsWith('AWS_');
  return {
    ...Object.fromEntries(inherited.filter((variable) => !isAws(variable))),
    DAVIT_HOST_AWS_ENV: JSON.stringify(Object.fromEntries(inherited.filter(isAws))),

    AWS_ACCESS_KEY_ID: placement.credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: placement.credentials.secretAccessKey,
    AWS_REGION: region,
    AWS_DEFAULT_REGION: region,
    AWS_LAMBDA_FUNCTION_NAME: placement.name,
    AWS_LAMBDA_FUNCTION_VERSION: '$LATEST',
    AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(placement.memorySize),
    AWS_LAMBDA_INITIALIZATION_TYPE: 'on-demand',
    AWS_LAMBDA_LOG_GROUP_NAME: `/aws/lambda/${placement.name}`,
    AWS_LAMBDA_LOG_STREAM_NAME: 'local',
    LAMBDA_TASK_ROOT: placement.code,

    AWS_ENDPOINT_URL: placement.endpoint,
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  };
}
