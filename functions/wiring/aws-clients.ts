export const clientSettings = {
  maxAttempts: 5,
  // Otherwise the SDK sorts its middleware anew for every call.
  cacheMiddleware: true,
  // The SDK waits for ever by default, which would turn one lost packet into a function's timeout.
  requestHandler: { connectionTimeout: 3000, requestTimeout: 10_000, throwOnRequestTimeout: true },
};
