import type { JsonObject } from '../../../../model/json.ts';
import type { Readiness } from '../../../../model/remote-object.ts';
import { textAt } from './status.ts';
import { failed, ready, waiting } from './verdicts.ts';

export function claim(object: JsonObject): Readiness {
  const phase = textAt(object, 'status', 'phase');
  const volume = textAt(object, 'spec', 'volumeName');
  if (phase === 'Bound') return ready;
  if (phase === 'Lost') return failed(`it has lost its volume${volume ? ` ${volume}` : ''}`);
  return waiting(`it is not bound to ${volume ? `volume ${volume}` : 'a volume'} yet`);
}

export function storageClassOf(object: JsonObject): string | undefined {
  const annotated = textAt(object, 'metadata', 'annotations', 'volume.beta.kubernetes.io/storage-class');
  return annotated ?? textAt(object, 'spec', 'storageClassName');
}

/** A claim that names its volume binds at once, and one that has been given a node has met its first consumer. */
export function mayAwaitConsumer(object: JsonObject): boolean {
  const node = textAt(object, 'metadata', 'annotations', 'volume.kubernetes.io/selected-node');
  return !node && !textAt(object, 'spec', 'volumeName');
}
