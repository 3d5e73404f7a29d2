/**
 * With these options, an SDK client builds and signs a request, and fails just before sending it. The init phase uses that
 * to run the client's code once, since a first call takes far longer than later ones.
 */
export const unsent = { abortSignal: AbortSignal.abort() };
