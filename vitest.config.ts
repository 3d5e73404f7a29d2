import { defineConfig } from 'vitest/config';

export const env = {
  AWS_EC2_METADATA_DISABLED: 'true',
  CDK_DISABLE_CLI_TELEMETRY: 'true',
  DAVIT_NO_DOWNLOAD: '1',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
};

// The global setup runs outside the projects, and its functions inherit this process's environment.
Object.assign(process.env, env);

const onStack = {
  globalSetup: 'test/support/global-setup.ts',
  env,
  testTimeout: 120_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 30_000 } },
};

/** From a git URL, npm installs every development dependency and builds. */
const installing = { testTimeout: 600_000, hookTimeout: 1_200_000 };

/** A real chart may have megabytes of CRDs. */
const large = { testTimeout: 900_000, hookTimeout: 600_000 };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: 'unit', include: ['test/unit/**/*.test.ts'], env, testTimeout: 30_000 } },
      { test: { name: 'e2e', include: ['test/e2e/**/*.test.ts'], ...onStack } },
      { test: { name: 'slow', include: ['test/slow/**/*.test.ts'], ...onStack } },
      { test: { name: 'limits', include: ['test/limits/**/*.test.ts'], ...onStack, maxConcurrency: 2 } },
      { test: { name: 'console', include: ['test/console/**/*.test.ts'], ...onStack } },
      { test: { name: 'tofu', include: ['test/tofu/**/*.test.ts'], ...onStack } },
      { test: { name: 'faults', include: ['test/faults/**/*.test.ts'], ...onStack, testTimeout: 3_600_000 } },
      { test: { name: 'bundles', include: ['test/bundles/**/*.test.ts'], ...onStack } },
      { test: { name: 'charts', include: ['test/charts/**/*.test.ts'], env, ...large } },
      { test: { name: 'package', include: ['test/package/**/*.test.ts'], env, ...installing } },
      {
        test: {
          name: 'aws',
          include: ['test/aws/**/*.test.ts'],
          ...onStack,
          globalSetup: ['test/support/moto-programs.ts', onStack.globalSetup],
        },
      },
    ],
  },
});
