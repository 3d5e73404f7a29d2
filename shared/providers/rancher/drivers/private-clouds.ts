import { credential, defaulted, each, type Fields, flag, list, password, required, secret, text } from './field.ts';

export const harvester: Fields = {
  ...defaulted({ vmNamespace: 'default', sshUser: 'root' }, required),
  kubeconfigContent: credential(password),
  ...each(credential(text), 'clusterId clusterType'),
  sshPassword: secret,
  diskInfo: { ...text, succeeds: ['imageName', 'diskBus', 'diskSize'] },
  networkInfo: { ...text, succeeds: ['networkName', 'networkModel'] },
  ...defaulted({ cpuCount: '2', diskSize: '0', memorySize: '4', sshPort: '22' }),
  ...each(text, 'cloudConfig clusterName diskBus imageName keyPairName networkData networkModel networkName'),
  ...each(text, 'networkType sshPrivateKeyPath userData vgpuInfo vmAffinity'),
  ...each(flag, 'cpuPinning enableEfi enableSecureBoot enableTpm isolateEmulatorThread'),
};

export const opennebula: Fields = {
  user: required,
  password: { ...secret, required: true },
  xmlRpcUrl: { ...required, wire: 'xmlrpcurl' },
  ...defaulted({ sshUser: 'docker' }),
  ...each(text, 'b2dSize cpu devPrefix diskResize imageId imageName imageOwner memory'),
  ...each(text, 'networkId networkName networkOwner templateId templateName vcpu'),
  disableVnc: flag,
};

export const openstack: Fields = {
  ...each(required, 'authUrl availabilityZone region'),
  password: credential(password),
  privateKeyFile: password,
  applicationCredentialSecret: secret,
  floatingIpPool: { ...text, wire: 'floatingipPool' },
  ...defaulted({ activeTimeout: '200', ipVersion: '4', sshPort: '22', sshUser: 'root', volumeSize: '0' }),
  ...each(text, 'applicationCredentialId applicationCredentialName cacert domainId domainName endpointType'),
  ...each(text, 'flavorId flavorName imageId imageName keypairName netId netName secGroups'),
  ...each(text, 'tenantDomainId tenantDomainName tenantId tenantName userDataFile userDomainId userDomainName'),
  ...each(text, 'userId username volumeDevicePath volumeId volumeName volumeType'),
  ...each(flag, 'bootFromVolume configDrive insecure novaNetwork'),
};

export const vsphere: Fields = {
  ...each(credential(text), 'username vcenter'),
  vcenterPort: credential({ ...text, serverDefault: '443' }),
  password: credential(password),
  sshPassword: { ...secret, serverDefault: 'tcuser' },
  boot2dockerUrl: { ...text, preset: 'https://releases.rancher.com/os/latest/rancheros-vmware.iso' },
  creationType: { ...text, serverDefault: 'legacy', choices: ['vm', 'template', 'library', 'legacy'] },
  customAttributes: { ...list, wire: 'customAttribute' },
  tags: { ...list, wire: 'tag' },
  vappIpAllocationPolicy: {
    ...text,
    wire: 'vappIpallocationpolicy',
    choices: ['dhcp', 'fixed', 'transient', 'fixedAllocated'],
  },
  vappIpProtocol: { ...text, wire: 'vappIpprotocol', choices: ['IPv4', 'IPv6'] },
  vappTransport: { ...text, choices: ['iso', 'com.vmware.guestInfo'] },
  ...defaulted({ cpuCount: '2', diskSize: '20480', gracefulShutdownTimeout: '0', memorySize: '2048', os: 'linux' }),
  ...defaulted({ sshPort: '22', sshUser: 'docker', sshUserGroup: 'staff' }),
  ...each(list, 'cfgparam network vappProperty'),
  ...each(text, 'cloneFrom cloudConfig cloudinit contentLibrary datacenter datastore datastoreCluster'),
  ...each(text, 'folder hostsystem pool'),
};
