/** Each driver's flags: `name` is a string, `name=x` has a default, `name?` is a boolean, `name!` a password, `name[]` a list. */
export const driverFlags: Record<string, string> = {
  amazonec2: `accessKey ami blockDurationMinutes=0 deviceName encryptEbsVolume? endpoint httpEndpoint httpTokens
    iamInstanceProfile insecureTransport? instanceType=t2.micro keypairName kmsKey monitoring? openPort[]
    privateAddressOnly? region=us-east-1 requestSpotInstance? retries=5 rootSize=16 secretKey!
    securityGroup[]=rancher-nodes securityGroupReadonly? sessionToken spotPrice=0.50 sshKeyContents! sshUser=ubuntu
    subnetId tags useEbsOptimizedInstance? usePrivateAddress? userdata volumeType=gp2 vpcId zone=a`,
  azure: `acceleratedNetworking? availabilitySet=docker-machine availabilityZone clientId clientSecret! customData
    diskSize=30 dns dockerPort=2376 enablePublicIpStandardSku? environment=AzurePublicCloud faultDomainCount=3
    image=canonical:ubuntu-24_04-lts:server-gen1:latest location=westus managedDisks? noPublicIp? nsg openPort[] plan
    privateIpAddress resourceGroup=docker-machine size=Standard_D2_v2 sshUser=docker-user staticPublicIp?
    storageType=Standard_LRS subnet=docker-machine subnetPrefix=192.168.0.0/16 subscriptionId tags tenantId
    updateDomainCount=5 usePrivateIp? vnet=docker-machine-vnet`,
  digitalocean: `accessToken! backups? image=ubuntu-20-04-x64 ipv6? monitoring? privateNetworking? region=nyc3
    size=s-1vcpu-1gb sshKeyContents! sshKeyFingerprint sshPort=22 sshUser=root tags userdata`,
  harvester: `cloudConfig clusterId clusterName clusterType cpuCount=2 cpuPinning? diskBus diskInfo diskSize=0 enableEfi?
    enableSecureBoot? enableTpm? imageName isolateEmulatorThread? keyPairName kubeconfigContent! memorySize=4
    networkData networkInfo networkModel networkName networkType sshPassword sshPort=22 sshPrivateKeyPath sshUser=root
    userData vgpuInfo vmAffinity vmNamespace=default`,
  hetzner: `additionalKey[] apiToken autoSpread? existingKeyId=0 existingKeyPath firewalls[] image=ubuntu-18.04 imageId=0
    keyLabel[] networks[] placementGroup serverLabel[] serverLocation serverType=cx11 usePrivateNetwork? userData
    volumes[]`,
  linode: `authorizedUsers createPrivateIp? dockerPort=2376 image=linode/ubuntu18.04 instanceType=g6-standard-4 label
    region=us-east rootPass! sshPort=22 sshUser stackscript stackscriptData swapSize=512 tags token! uaPrefix`,
  opennebula: `b2dSize cpu devPrefix disableVnc? diskResize imageId imageName imageOwner memory networkId networkName
    networkOwner password sshUser=docker templateId templateName user vcpu xmlrpcurl`,
  openstack: `activeTimeout=200 applicationCredentialId applicationCredentialName applicationCredentialSecret authUrl
    availabilityZone bootFromVolume? cacert configDrive? domainId domainName endpointType flavorId flavorName
    floatingipPool imageId imageName insecure? ipVersion=4 keypairName netId netName novaNetwork? password!
    privateKeyFile! region secGroups sshPort=22 sshUser=root tenantDomainId tenantDomainName tenantId tenantName
    userDataFile userDomainId userDomainName userId username volumeDevicePath volumeId volumeName volumeSize=0
    volumeType`,
  outscale: `accessKey extraTagsAll[] extraTagsInstances[] instanceType=tinav2.c1r2p3 kubernetesNodeNameAutotag? region
    rootDiskIops=1500 rootDiskSize=15 rootDiskType=gp2 secretKey! securityGroupIds[] sourceOmi=ami-2cf1fa3e subnetId`,
  vmwarevsphere: `boot2dockerUrl cfgparam[] cloneFrom cloudConfig cloudinit contentLibrary cpuCount=2 creationType=legacy
    customAttribute[] datacenter datastore datastoreCluster diskSize=20480 folder gracefulShutdownTimeout=0 hostsystem
    memorySize=2048 network[] os=linux password! pool sshPassword=tcuser sshPort=22 sshUser=docker sshUserGroup=staff
    tag[] username vappIpallocationpolicy vappIpprotocol vappProperty[] vappTransport vcenter vcenterPort=443`,
};
