import { Agent } from 'node:https';
import { DavitError } from '../../../model/errors.ts';
import type { Access } from '../../../model/provider.ts';
import { idleMs } from '../../http/agent.ts';
import type { Endpoint } from '../api/endpoint.ts';
import type { Eks } from '../connection.ts';
import { clusterText, type Description, describe } from './describe.ts';
import { identityOf } from './identity.ts';
import { mintToken } from './token.ts';

/**
 * A cluster is described again after this long, because its CA may be rotated, or the cluster rebuilt under the same
 * name.
 */
const describedMs = 3 * 60_000;

/** Descriptions are cached across invocations. Tokens are not. */
const described = new Map<string, Description & { agent: Agent; until: number }>();

export async function eksEndpoint(eks: Eks, access: Access): Promise<Endpoint> {
  const region = eks.region ?? process.env.AWS_REGION;
  if (!region) throw new DavitError('InvalidRequest', `Connection ${access.connection} needs eks.region.`);
  const place = { ...eks, region };
  const credentials = await identityOf(eks.roleArn, region, access);

  const key = JSON.stringify(place);
  let cluster = described.get(key);
  if (!cluster || cluster.until <= access.now()) {
    const description = await describe(place, credentials, access);
    const agent = new Agent({ ca: description.ca, keepAlive: true, timeout: idleMs });
    cluster = { ...description, agent, until: access.now() + describedMs };
    described.set(key, cluster);
  }

  const token = await mintToken({ clusterId: cluster.clusterId, region, credentials, now: access.now() });
  return {
    server: cluster.server,
    arn: cluster.arn,
    tls: { ca: cluster.ca },
    agent: cluster.agent,
    headers: { Authorization: `Bearer ${token}` },
    unauthorized() {
      const who = eks.roleArn ?? "the role of each of Davit's functions that connects";
      const advice = `It needs an access entry for ${who}, and an authentication mode other than CONFIG_MAP.`;
      // The error has a retry delay, because a new access entry takes some seconds to work.
      return new DavitError('InvalidCredentials', `${clusterText(place, access)} refused Davit's token. ${advice}`, 2);
    },
    unreachable({ code, message }) {
      described.delete(key);
      const advice = 'A private endpoint needs Davit in its VPC, and a security group that admits it on port 443.';
      return new DavitError(code, `${message} ${advice}`);
    },
  };
}
