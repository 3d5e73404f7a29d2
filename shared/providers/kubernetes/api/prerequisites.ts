import type { Answer } from './client.ts';
import { fitToShow, messageOf, statusOf } from './status.ts';

const transientRefusals = [
  /failed calling webhook/,
  /conversion webhook for .* failed/,
  /error looking up service account/,
  /no PriorityClass with name/,
  /RuntimeClass ".*" not found/,
  /because it is being terminated/,
  /custom resource definition is terminating/,
  /status unknown for quota/,
];

export function lacksNamespace(answer: Answer): boolean {
  return answer.status === 404 && statusOf(answer).details?.kind === 'namespaces';
}

/**
 * Says what a refused write is waiting for, such as its namespace or a webhook. Undefined if waiting would not help.
 */
export function missingPrerequisite(answer: Answer): string | undefined {
  const message = messageOf(answer);
  if (lacksNamespace(answer)) return `the namespace ${statusOf(answer).details?.name} does not exist yet`;
  // A 404 means that the kind's CRD is very new, or that a binding refers to a role that does not exist yet.
  if (answer.status === 404)
    return statusOf(answer).details?.name ? fitToShow(message, answer.secrets) : 'its kind is not served yet';
  const denied = /denied the request|denied request/.test(message);
  return !denied && answer.status !== 422 && transientRefusals.some((pattern) => pattern.test(message))
    ? fitToShow(message, answer.secrets)
    : undefined;
}

/** The reason why a dry run could not validate the request. Undefined if it succeeded or was really refused. */
export function whyUnchecked(answer: Answer): string | undefined {
  const message = messageOf(answer);
  return /does not support dry run/.test(message) ? fitToShow(message, answer.secrets) : missingPrerequisite(answer);
}
