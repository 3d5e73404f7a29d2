import { createHash } from 'node:crypto';
import { namePattern } from '../../shared/model/names.ts';
import type { ResourceType, TerraformReader } from '../../shared/model/resource-type.ts';
import { machineConfigsInTerraform } from '../../shared/providers/kubernetes/machine-configs/terraform.ts';
import { resourceTypes } from '../../shared/resource-types.ts';
import type { Block, Instance } from './state.ts';

/** The Terraform instances that will become one Davit resource. */
export interface Candidate {
  address: string;
  name: string;
  type: ResourceType;
  reader: TerraformReader;
  /** The type's provider, with its module and alias in Terraform: `kubernetes`, `kubernetes.eu`, `kubernetes.module.eu`. */
  provider: string;
  instances: Instance[];
}

export interface Skipped {
  address: string;
  reason: string;
}

/** Terraform quotes a key as JSON does, and doubles the signs that would start a template. */
const indexOf = ({ index_key: key }: Instance) =>
  key == null ? '' : `[${JSON.stringify(key).replace(/([$%])\{/g, '$1$1{')}]`;

/**
 * The resource name for an address. If the address is no valid name, its hash is added, so that the name does not
 * depend on the rest of the state.
 */
function nameFor(address: string, prefix: string, taken: Set<string>): string {
  const dotted = prefix + address.replace(/\[(?:(\d+)|"([\w.-]+)")\]/g, '.$1$2');
  const hash = createHash('sha256').update(address).digest('hex').slice(0, 8);
  const fitted = dotted
    .replace(/\["/g, '.')
    .replace(/"\]/g, '')
    .replace(/[^\w.-]+/g, '-');
  // Names become file names too, and some file systems do not tell letter cases apart.
  const fits = namePattern.test(dotted) && !taken.has(dotted.toLowerCase());
  const name = fits
    ? dotted
    : `${fitted.length > 119 ? `${fitted.slice(0, 58)}--${fitted.slice(-59)}` : fitted}.${hash}`;
  taken.add(name.toLowerCase());
  return name;
}

/** Names a Terraform provider configuration by its module, alias and key, because each may be another cluster. */
function providerOf(service: string, address: string | null | undefined): string {
  const [, module, alias] = /^(.*?)\.?provider\["[^"]*"\]\.?(.*)$/.exec(address ?? '') ?? [];
  const parts = [module, alias].map((part) => part?.replace(/\["(.*?)"\]/g, '.$1'));
  return [service, ...parts].filter(Boolean).join('.');
}

export function candidatesIn(
  blocks: Block[],
  prefix = '',
  { helmReleases = false, machineConfigs = false } = {},
): { candidates: Candidate[]; skipped: Skipped[] } {
  const [candidates, skipped, taken] = [[] as Candidate[], [] as Skipped[], new Set<string>()];
  for (const block of blocks.filter(({ mode }) => mode === 'managed')) {
    const base = [block.module, block.type, block.name].filter(Boolean).join('.');
    const all = block.instances ?? [];
    const isMachineConfig = block.type === 'rancher2_machine_config_v2';
    const typeName = isMachineConfig ? 'kubernetes_manifest' : block.type;
    const type = resourceTypes.find(({ name, aliases }) => name === typeName || aliases?.includes(typeName));
    // Taking a release over removes Helm's records, and a machine config needs a connection to Rancher's own cluster. A
    // script written for the other types expects neither.
    const unasked =
      (block.type === 'helm_release' && !helmReleases && '--helm-releases') ||
      (isMachineConfig && !machineConfigs && '--machine-configs');
    if (unasked || !type?.terraform) {
      const reason = unasked ? `Pass ${unasked} to take it over.` : `Davit has no type ${block.type}.`;
      skipped.push(...all.map((instance) => ({ address: base + indexOf(instance), reason })));
      continue;
    }

    const reader = isMachineConfig ? machineConfigsInTerraform : type.terraform;
    // Machine configs are in Rancher's own cluster, which is seldom the one that the state's Kubernetes provider reaches.
    const service = isMachineConfig ? `${type.provider.name}.rancher2` : type.provider.name;
    const whole = reader.wholeBlocks?.includes(block.type);
    const groups = new Map<string, Instance[]>();
    for (const instance of all) {
      const address = whole ? base : base + indexOf(instance);
      if (!groups.get(address)?.push(instance)) groups.set(address, [instance]);
    }
    for (const [address, instances] of groups) {
      const [provider = '', another] = new Set(
        instances.map((one) => providerOf(service, one.provider ?? block.provider)),
      );
      if (another) {
        skipped.push({ address, reason: 'Its instances are on several providers. Import them with --id.' });
        continue;
      }
      // `terraform state rm` would drop the deposed object too, and nobody would ever delete that object.
      if (instances.some(({ deposed }) => deposed)) {
        skipped.push({
          address,
          reason: 'Terraform has yet to delete an object that it replaced. Run terraform apply first.',
        });
      } else candidates.push({ address, name: nameFor(address, prefix, taken), type, reader, provider, instances });
    }
  }
  return { candidates, skipped };
}
