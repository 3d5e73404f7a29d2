// `npm run bench [-- PART...]`. It exits with 1 if a figure misses its target.
import { cpus } from 'node:os';
import { charts } from './charts.ts';
import { besideKubectl, besideTofu } from './commands.ts';
import { consoleViews } from './console.ts';
import { cost } from './cost.ts';
import { groups, largestGroup } from './groups.ts';
import { loading } from './loading.ts';
import { memory } from './memory.ts';
import { objects, stored } from './scale.ts';

const parts = {
  kubectl: besideKubectl,
  tofu: besideTofu,
  charts,
  groups,
  'largest-group': largestGroup,
  console: consoleViews,
  objects,
  memory,
  stored,
  loading,
  cost,
};
const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
const unknown = asked.find((name) => !Object.hasOwn(parts, name));
if (unknown) throw new Error(`There is no part called ${unknown}. The parts are ${Object.keys(parts).join(', ')}.`);

Object.assign(process.env, {
  AWS_EC2_METADATA_DISABLED: 'true',
  DAVIT_NO_DOWNLOAD: '1',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
});
// With extra authorities, Node.js parses every certificate as it starts, which is the machine's cost and not Davit's.
delete process.env.NODE_EXTRA_CA_CERTS;
console.log(`Node ${process.versions.node}, ${cpus()[0]?.model}`);
for (const name of asked) await parts[name]();
