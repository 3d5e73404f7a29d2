// What a read may tell of a live object that has sensitive fields.
import type { JsonObject } from '../../../model/json.ts';
import { redacted } from '../../../model/redaction.ts';
import type { Readiness } from '../../../model/remote-object.ts';
import { Masker } from '../../../model/sensitive.ts';
import { distinctive, sensitiveValues } from '../../../model/sensitive-fields/masking.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { maskedObject } from '../manifest/mask.ts';
import { identityOf } from '../object-id.ts';

/** A Secret has no status in which a controller could repeat its values. */
const valuesIn = (cluster: Cluster, live: LiveObject) =>
  live.kind === 'Secret' ? [] : sensitiveValues(live, cluster.sensitivePaths(identityOf(live)));

/** What outputs are read from. A controller may copy a sensitive value into the status, as in a connection string. */
export function documentOf(cluster: Cluster, live: LiveObject): JsonObject {
  const shown = maskedObject(live, cluster.sensitive);
  if (shown === live || shown.status === undefined) return shown;
  return { ...shown, status: new Masker(distinctive(valuesIn(cluster, live))).value(shown.status) };
}

/** A reason quotes conditions and events, in which a controller may complain of the very value. */
export function maskedReadiness(cluster: Cluster, live: LiveObject, readiness: Readiness): Readiness {
  if (readiness.state === 'ready') return readiness;
  return { ...readiness, reason: redacted(readiness.reason, valuesIn(cluster, live)) };
}
