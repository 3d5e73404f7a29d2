// `Custom::DavitConnection`, which needs no operation: it is one write to the table.
import * as z from 'zod';
import { configSchema } from '../../shared/config.ts';
import { mappingIn, substitutionsSchema } from '../../shared/custom-resource/properties.ts';
import { substitute } from '../../shared/custom-resource/substitutions.ts';
import { declareConnection, removeConnection } from '../../shared/engine/connections.ts';
import type { Services } from '../../shared/engine/services.ts';
import { type Connections, credentialsOf } from '../../shared/model/connection.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import { namePattern, nameRule } from '../../shared/model/names.ts';
import type { StackRequest } from './request.ts';

const propertiesSchema = z.strictObject({
  ServiceToken: z.unknown().optional(),
  ServiceTimeout: z.unknown().optional(),
  Name: z.string().regex(namePattern, `must be ${nameRule}`),
  Settings: z.unknown(),
  Substitutions: substitutionsSchema,
  Adopt: z.boolean().optional(),
});

const connectionSchema = configSchema.shape.connections.unwrap().valueType;

/** Carries out the request, and gives the connection's name, which is its physical ID. */
export async function changeConnection(
  services: Services & { connections: Connections },
  { type, to, properties }: StackRequest,
): Promise<string> {
  const place = { id: to.stackId, logicalId: to.logicalId };
  // After a refused Create, the physical ID is no connection's name, so the Delete that follows has nothing to do.
  if (type === 'Delete')
    return removeConnection(services, place, to.physicalId, services.connections).then(() => to.physicalId);

  const { Name: name, Settings, Substitutions = {}, Adopt: adopt } = readInput(propertiesSchema, properties);
  const settings = readInput(connectionSchema, substitute(mappingIn(Settings, 'Settings'), Substitutions), 'Settings');
  if (credentialsOf(settings).some((source) => !('secret' in source))) {
    // These would read the functions' own environment and files.
    throw new DavitError(
      'InvalidRequest',
      'Settings: { env } and { file } work only in the file of davit serve. Use { secret }.',
    );
  }
  if (Object.hasOwn(services.connections, name) && !adopt) {
    const advice = 'Give this one another name, or set Adopt and then remove that one.';
    throw new DavitError('AlreadyExists', `Name: the settings of Davit have a connection called ${name}. ${advice}`);
  }
  await declareConnection(services, place, { name, settings, adopt });
  return name;
}
