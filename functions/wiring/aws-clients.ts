/** The SDK waits for ever by default, which would turn one lost packet into a function's timeout. */
export const clientSettings = {
  maxAttempts: 5,
  requestHandler: { connectionTimeout: 3000, requestTimeout: 10_000, throwOnRequestTimeout: true },
};
