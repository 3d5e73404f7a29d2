import { credential, defaulted, each, type Fields, flag, list, password, required, secret, text } from './field.ts';

export const amazonec2: Fields = {
  ...each(required, 'ami subnetId vpcId'),
  ...defaulted({ region: 'us-east-1', zone: 'a' }, required),
  securityGroup: { ...list, required: true, serverDefault: ['rancher-nodes'] },
  accessKey: credential(secret),
  secretKey: credential(password),
  sessionToken: secret,
  sshKeyContents: password,
  sshKeypath: { ...text, wire: null },
  deviceName: { ...text, preset: '/dev/sda1' },
  openPort: list,
  ...defaulted({ blockDurationMinutes: '0', instanceType: 't2.micro', retries: '5', rootSize: '16' }),
  ...defaulted({ spotPrice: '0.50', sshUser: 'ubuntu', volumeType: 'gp2' }),
  ...each(text, 'endpoint httpEndpoint httpTokens iamInstanceProfile keypairName kmsKey tags userdata'),
  ...each(flag, 'encryptEbsVolume insecureTransport monitoring privateAddressOnly requestSpotInstance'),
  ...each(flag, 'securityGroupReadonly useEbsOptimizedInstance usePrivateAddress'),
};

export const azure: Fields = {
  ...each(credential(secret), 'clientId subscriptionId'),
  clientSecret: credential(password),
  tenantId: credential(text),
  environment: credential({ ...text, serverDefault: 'AzurePublicCloud' }),
  nsg: { ...text, preset: 'docker-machine-nsg' },
  openPort: list,
  ...each({ ...text, serverDefault: 'docker-machine' }, 'availabilitySet resourceGroup subnet'),
  ...defaulted({ diskSize: '30', dockerPort: '2376', faultDomainCount: '3', updateDomainCount: '5' }),
  ...defaulted({ image: 'canonical:ubuntu-24_04-lts:server-gen1:latest', location: 'westus', size: 'Standard_D2_v2' }),
  ...defaulted({ sshUser: 'docker-user', storageType: 'Standard_LRS' }),
  ...defaulted({ subnetPrefix: '192.168.0.0/16', vnet: 'docker-machine-vnet' }),
  ...each(text, 'availabilityZone customData dns plan privateIpAddress tags'),
  ...each(flag, 'acceleratedNetworking managedDisks noPublicIp staticPublicIp usePrivateIp'),
  usePublicIpStandardSku: { ...flag, wire: 'enablePublicIpStandardSku' },
};

export const digitalocean: Fields = {
  accessToken: credential(password),
  sshKeyContents: password,
  sshKeyFingerprint: secret,
  sshKeyPath: { ...text, wire: null },
  image: { ...text, serverDefault: 'ubuntu-20-04-x64', preset: 'ubuntu-22-04-x64' },
  ...defaulted({ region: 'nyc3', size: 's-1vcpu-1gb', sshPort: '22', sshUser: 'root' }),
  ...each(text, 'tags userdata'),
  ...each(flag, 'backups ipv6 monitoring privateNetworking'),
};

export const hetzner: Fields = {
  apiToken: { ...secret, required: true },
  serverLabels: { kind: 'pairs', wire: 'serverLabel' },
  serverLocation: { ...text, preset: 'nbg1' },
  userdata: { ...text, wire: 'userData' },
  ...defaulted({ image: 'ubuntu-18.04', serverType: 'cx11', imageId: '0', existingKeyId: '0' }),
  ...each({ kind: 'commas' }, 'networks volumes'),
  ...each(list, 'additionalKey firewalls keyLabel'),
  ...each(text, 'existingKeyPath placementGroup'),
  ...each(flag, 'autoSpread usePrivateNetwork'),
};

export const linode: Fields = {
  token: credential(password),
  rootPass: password,
  ...defaulted({ image: 'linode/ubuntu18.04', instanceType: 'g6-standard-4', region: 'us-east' }),
  ...defaulted({ dockerPort: '2376', sshPort: '22', swapSize: '512' }),
  ...each(text, 'authorizedUsers label sshUser stackscript stackscriptData tags uaPrefix'),
  createPrivateIp: flag,
};

export const outscale: Fields = {
  accessKey: credential({ ...secret, required: true }),
  secretKey: credential({ ...password, required: true }),
  region: credential({ ...text, preset: 'eu-west-2' }),
  ...defaulted({ instanceType: 'tinav2.c1r2p3', sourceOmi: 'ami-2cf1fa3e' }),
  ...defaulted({ rootDiskIops: '1500', rootDiskSize: '15' }, { ...text, zeroIsUnset: true }),
  ...defaulted({ rootDiskType: 'gp2' }),
  ...each(list, 'extraTagsAll extraTagsInstances securityGroupIds'),
  subnetId: text,
  kubernetesNodeNameAutotag: flag,
};
