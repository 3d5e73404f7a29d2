// The fields that are sensitive without the option `sensitive`.

export const machineConfigGroup = 'rke-machine-config.cattle.io';

/** A Secret's annotations are among them, because kubectl and other tools keep a copy of the applied object there. */
const ofSecret = [['data'], ['stringData'], ['metadata', 'annotations']];

/** Anyone can add a node driver to Rancher, so these names count in a machine config of any kind. */
const ofAnyDriver =
  'accessKey accessToken apiKey apiToken password secretKey sessionToken sshKeyContents sshPassword token';

const byDriver = new Map([
  ['AzureConfig', 'clientId clientSecret subscriptionId tenantId'],
  ['DigitaloceanConfig', 'sshKeyFingerprint'],
  ['GoogleConfig', 'authEncodedJson'],
  ['HarvesterConfig', 'kubeconfigContent'],
  ['LinodeConfig', 'rootPass'],
  ['OpenstackConfig', 'applicationCredentialSecret privateKeyFile'],
]);

export function builtInPaths({ group, kind }: { group: string; kind: string }): string[][] {
  if (kind === 'Secret') return ofSecret;
  if (group !== machineConfigGroup) return [];
  return [ofAnyDriver, byDriver.get(kind)].flatMap((names) => names?.split(' ') ?? []).map((name) => [name]);
}
