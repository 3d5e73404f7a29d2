// Generated from the schemas by `npm run generate`. Do not edit.

export interface DavitSettings {
  /** The clusters and services that resources can use, by connection name. */
  connections?: {
    [k: string]:
      | {
          provider: 'kubernetes';
          /** Holds the kubeconfig's text. Either this or eks is required. */
          kubeconfig?:
            | {
                secret: string;
                /** A role to assume in order to read the secret. */
                roleArn?: string;
              }
            | {
                env: string;
              }
            | {
                file: string;
              };
          /** Default: the kubeconfig's current context. */
          context?: string;
          /** Honour HTTPS_PROXY, HTTP_PROXY and NO_PROXY where the kubeconfig has no proxy-url. Default: false. */
          proxyFromEnvironment?: boolean;
          /** An EKS cluster, on AWS only. */
          eks?: {
            /** The name, not the ARN. */
            clusterName: string;
            /** Default: Davit's own. */
            region?: string;
            /** The IAM role to assume, both to describe the cluster and to sign in to it. Default: each function's own. */
            roleArn?: string;
          };
          /** The names of the resources that may use this; * matches anything. Default: all. */
          allow?: string[];
          /** Show the live values of an object that a plan would adopt. Whoever may plan can then read any object but a Secret. Default: false. */
          showForeignValues?: boolean;
        }
      | {
          provider: 'rancher';
          /** The server's address. */
          url: string;
          /** An API token, as ACCESS:SECRET. If given, accessKey and secretKey are ignored. */
          token?:
            | {
                secret: string;
                /** A role to assume in order to read the secret. */
                roleArn?: string;
              }
            | {
                env: string;
              }
            | {
                file: string;
              };
          /** With secretKey, in place of token. */
          accessKey?:
            | {
                secret: string;
                /** A role to assume in order to read the secret. */
                roleArn?: string;
              }
            | {
                env: string;
              }
            | {
                file: string;
              };
          /** With accessKey, in place of token. */
          secretKey?:
            | {
                secret: string;
                /** A role to assume in order to read the secret. */
                roleArn?: string;
              }
            | {
                env: string;
              }
            | {
                file: string;
              };
          /** PEM text, or where to find it. Replaces the system's roots. */
          caCerts?:
            | string
            | (
                | {
                    secret: string;
                    /** A role to assume in order to read the secret. */
                    roleArn?: string;
                  }
                | {
                    env: string;
                  }
                | {
                    file: string;
                  }
              );
          /** Skip the check of the server's certificate. Default: false. */
          insecure?: boolean;
          /** The names of the resources that may use this; * matches anything. Default: all. */
          allow?: string[];
          /** Show the live values of an object that a plan would adopt. Whoever may plan can then read any object but a Secret. Default: false. */
          showForeignValues?: boolean;
        }
      | {
          provider: 'scaleway';
          /** Holds the secret key of an API key. */
          secretKey:
            | {
                secret: string;
                /** A role to assume in order to read the secret. */
                roleArn?: string;
              }
            | {
                env: string;
              }
            | {
                file: string;
              };
          /** Used for pools that do not set their own. */
          region?: string;
          /** Used for pools that do not set their own. */
          zone?: string;
          /** Default: Scaleway's own API. */
          url?: string;
          /** The names of the resources that may use this; * matches anything. Default: all. */
          allow?: string[];
          /** Show the live values of an object that a plan would adopt. Whoever may plan can then read any object but a Secret. Default: false. */
          showForeignValues?: boolean;
        };
  };
  /** The secrets that resources may refer to, by the ID in {{resolve:secretsmanager:ID}}. */
  secrets?: {
    [k: string]:
      | {
          secret: string;
          /** A role to assume in order to read the secret. */
          roleArn?: string;
          /** The names of the resources that may use this; * matches anything. Default: all. */
          allow?: string[];
        }
      | {
          env: string;
          /** The names of the resources that may use this; * matches anything. Default: all. */
          allow?: string[];
        }
      | {
          file: string;
          /** The names of the resources that may use this; * matches anything. Default: all. */
          allow?: string[];
        };
  };
  /** Logins for chart repositories and registries. One that is not public, or has no TLS, must be listed. */
  chartRepositories?: {
    [k: string]: {
      /** The entry covers this URL and everything below it. */
      url: string;
      username?: string;
      password?:
        | {
            secret: string;
            /** A role to assume in order to read the secret. */
            roleArn?: string;
          }
        | {
            env: string;
          }
        | {
            file: string;
          };
      /** Certificate authorities in PEM, to trust instead of the system's. */
      caCerts?:
        | string
        | (
            | {
                secret: string;
                /** A role to assume in order to read the secret. */
                roleArn?: string;
              }
            | {
                env: string;
              }
            | {
                file: string;
              }
          );
      /** The names of the resources that may use this; * matches anything. Default: all. */
      allow?: string[];
    };
  };
  /** The minutes between two drift checks of a resource. Default: 60. */
  driftCheckMinutes?: number;
}

export interface ResourceOptions {
  /** Succeed only when every object is ready. Default: true. */
  wait?: boolean;
  /**
   * Your own rules for when a Kubernetes object is ready or has failed. They replace the built-in rules.
   *
   * @maxItems 100
   */
  waitFor?: {
    /** The kind of object that the rule is for. */
    kind: string;
    /** Only objects with this name. */
    name?: string;
    /** Only objects in this namespace. */
    namespace?: string;
    /** When the object is ready, as in kubectl wait --for: condition=Synced or jsonpath={.status.phase}=Running. Use create to skip the wait. */
    for: string;
    /** When the object has failed, in the same syntax. */
    failOn?: string;
  }[];
  /** How long an operation may take, such as 90s or 5m, from 1s to 3h. Default: set by the type. */
  timeouts?: {
    /** The timeout of each apply until the first one succeeds. */
    create?: string;
    /** The timeout of every later apply. */
    update?: string;
    /** The timeout of a delete. */
    delete?: string;
  };
  /** Take over objects that exist already. For this operation only. Default: false. */
  adopt?: boolean;
  /** Whether an object that cannot be updated is deleted and recreated. With never, the apply fails instead. Default: auto. */
  replace?: 'auto' | 'never';
  /**
   * The provider IDs of objects to replace even if they could be updated. The checks for protect and data loss still apply. For this operation only.
   *
   * @maxItems 100
   */
  forceReplace?: string[];
  /** Delete the objects that are no longer declared before creating any. For this operation only. Default: false. */
  pruneFirst?: boolean;
  /** Fetch and render a chart again even though nothing has changed. For this operation only. Default: false. */
  rerender?: boolean;
  /** Run none of a chart's hooks. For this operation only. Default: false. */
  skipHooks?: boolean;
  /** If the connection now reaches a different cluster or server, move the resource there. For this operation only. Default: false. */
  retarget?: boolean;
  /** Allow deleting objects that hold data: true for all of them, or a list of up to 100 provider IDs. For this operation only. Default: false. */
  allowDataLoss?: boolean | string[];
  /** What a failed apply does: keep its changes, or roll back to the last good revision. Default: keep. */
  onFailure?: 'keep' | 'rollback';
  /**
   * Fields that Davit sets when it creates an object, and afterwards neither updates nor reports as drift.
   *
   * @maxItems 100
   */
  ignore?: {
    /** Only objects of this kind. */
    kind?: string;
    /** Only objects with this name. */
    name?: string;
    /** Only objects in this namespace. */
    namespace?: string;
    /** A JSON pointer, such as /spec/replicas. */
    path: string;
  }[];
  /**
   * Fields of a manifest's or a chart's objects that are masked like a Secret's, and take secret references.
   *
   * @maxItems 100
   */
  sensitive?: {
    /** The kind of object that the rule is for. */
    kind: string;
    /** Only objects with this name. */
    name?: string;
    /** Only objects in this namespace. */
    namespace?: string;
    /** A JSON pointer, such as /spec/password. A step * stands for every key or item. */
    path: string;
  }[];
  /** Whether the scheduled check reports drift, corrects it, or skips this resource (off). Default: report. */
  drift?: 'report' | 'off' | 'correct';
  /** Whether an object is deleted or left running once no resource declares it. If unset, objects adopted from outside Davit are left running, and the rest are deleted. */
  deletionPolicy?: 'delete' | 'retain';
  /** Refuse to delete, prune or replace the resource's objects. Default: false. */
  protect?: boolean;
  /** Whether a pool's Nodes are drained before they are removed. Where that cannot be done, auto warns and goes on, and required fails. Default: auto. */
  drain?: 'auto' | 'required' | 'off';
  /** The kubernetes connection that reaches a pool's cluster. Default, and with an empty name: the kubeconfig that Scaleway gives. */
  drainConnection?: string;
  /** How many revisions to keep. The last good one is always kept too. Default: 20. */
  keepRevisions?: number;
  /**
   * For a group: write only to these connections and member keys, and remove no member. For this operation only.
   *
   * @minItems 1
   * @maxItems 100
   */
  only?: string[];
  /** Write even though the resource is suspended. For this operation only. Default: false. */
  ignoreSuspension?: boolean;
}

export interface ManifestProperties {
  /** YAML or JSON text: one object, many documents, or a List. */
  manifest: string;
  /** The namespace for namespaced objects that do not set one. */
  namespace?: string;
  /** The same as the option wait. */
  wait?: boolean;
}

export interface ClusterRoleProperties {
  metadata: {
    /** The role's name. */
    name?: string;
    /** In place of name: a prefix, to which five characters are added once. */
    generateName?: string;
    /** The object's labels. */
    labels?: {
      [k: string]: string;
    };
    /** The object's annotations. Davit adds davit/mark. */
    annotations?: {
      [k: string]: string;
    };
  };
  /**
   * The rules of the role. If you give neither rules nor aggregationRule, the live rules are left alone.
   *
   * @minItems 1
   */
  rules?: {
    /**
     * Such as get, list or *.
     *
     * @minItems 1
     */
    verbs: string[];
    /** "" is the core group. */
    apiGroups?: string[];
    /** Such as pods or pods/log. */
    resources?: string[];
    /** Only the objects with these names. Default: all. */
    resourceNames?: string[];
    /** Paths such as /healthz, in place of groups and resources. */
    nonResourceURLs?: string[];
  }[];
  /** Has the cluster gather the rules from other roles. The gathered rules are an output. */
  aggregationRule?: {
    /**
     * A role that matches any of these contributes its rules.
     *
     * @minItems 1
     */
    clusterRoleSelectors: {
      /** Labels that a role must have. */
      matchLabels?: {
        [k: string]: string;
      };
      /** Conditions that its labels must all meet. */
      matchExpressions?: {
        /** A label's key. */
        key: string;
        operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist';
        /** For In and NotIn. */
        values?: string[];
      }[];
    }[];
  };
  /** The same as the option wait. */
  wait?: boolean;
}

export interface CsiDriverProperties {
  metadata: {
    /** The name that the driver reports for itself. */
    name?: string;
    /** In place of name: a prefix, to which five characters are added once. */
    generateName?: string;
    /** The object's labels. */
    labels?: {
      [k: string]: string;
    };
    /** The object's annotations. Davit adds davit/mark. */
    annotations?: {
      [k: string]: string;
    };
  };
  spec?: {
    /** Whether volumes are attached before they are mounted. Forces replacement. */
    attachRequired: boolean;
    /** Whether the driver is told which pod a mount is for. */
    podInfoOnMount?: boolean;
    /** Forces replacement. Default: Persistent. */
    volumeLifecycleModes?: ('Persistent' | 'Ephemeral')[];
    /** When a volume's files are given to the pod's fsGroup. */
    fsGroupPolicy?: 'ReadWriteOnceWithFSType' | 'File' | 'None';
    /** Whether scheduling heeds the capacity that the driver reports. */
    storageCapacity?: boolean;
    /** Whether mounted volumes are published again periodically. */
    requiresRepublish?: boolean;
    /** The pod's service account tokens that the driver gets. */
    tokenRequests?: {
      /** "" is the audience of the API server. */
      audience: string;
      /** How long a token lasts; at least 600. */
      expirationSeconds?: number;
    }[];
    /** Whether the driver can mount with an SELinux context. */
    seLinuxMount?: boolean;
    /** How often a node's limit of volumes is read again; at least 10. Needs Kubernetes 1.33 or later with the feature gate MutableCSINodeAllocatableCount (on by default from 1.35). */
    nodeAllocatableUpdatePeriodSeconds?: number;
    /** Whether the tokens of tokenRequests reach the driver as secrets, and not in the volume's context. Needs Kubernetes 1.35 or later with the feature gate CSIServiceAccountTokenSecrets (on by default from 1.35). */
    serviceAccountTokenInSecrets?: boolean;
    /** Whether pods with the driver's volumes stay off nodes that lack the driver. Needs Kubernetes 1.36 or later with the feature gate VolumeLimitScaling. */
    preventPodSchedulingIfMissing?: boolean;
  };
  /** The same as the option wait. */
  wait?: boolean;
}

export interface NodeTemplateProperties {
  /** For display: it can change, and need not be unique. */
  name: string;
  /** For display. */
  description?: string;
  /** Such as cattle-global-data:cc-xxxxx. */
  cloudCredentialId?: string;
  /** The node driver to activate. Default: the one with the driver's name. */
  driverId?: string;
  /** Sensitive. */
  authCertificateAuthority?: string;
  /** Sensitive. */
  authKey?: string;
  /** The Docker engine's environment. */
  engineEnv?: {
    [k: string]: string;
  };
  /** Registries that the engine may reach insecurely. */
  engineInsecureRegistry?: string[];
  /** The script that installs the engine. Default: Rancher's setting engine-install-url. */
  engineInstallURL?: string;
  /** The engine's labels. */
  engineLabel?: {
    [k: string]: string;
  };
  /** The engine's options. */
  engineOpt?: {
    [k: string]: string;
  };
  /** The engine's registry mirrors. */
  engineRegistryMirror?: string[];
  /** The engine's storage driver. */
  engineStorageDriver?: string;
  /** For every node. */
  nodeTaints?: {
    key: string;
    value: string;
    /** NoSchedule, PreferNoSchedule or NoExecute. Default: NoSchedule. */
    effect?: string;
    /** Such as 2025-01-31T12:00:00Z. */
    timeAdded?: string;
  }[];
  /** If left out, the live value is kept. Forces replacement. Default: true. */
  useInternalIpAddress?: boolean;
  /** Davit never removes a key with cattle.io/, and removes a key with rancher.io/ only if Davit set it. */
  labels?: {
    [k: string]: string;
  };
  /** As for labels. Davit adds davit/mark. */
  annotations?: {
    [k: string]: string;
  };
  /** The same as the option wait. */
  wait?: boolean;
  amazonec2Config?: {
    ami: string;
    subnetId: string;
    vpcId: string;
    region: string;
    zone: string;
    securityGroup: string[];
    /** Sensitive. A cloud credential can hold it. */
    accessKey?: string;
    /** Sensitive, and never returned by Rancher. A cloud credential can hold it. */
    secretKey?: string;
    /** Sensitive. */
    sessionToken?: string;
    /** Sensitive, and never returned by Rancher. */
    sshKeyContents?: string;
    /** Accepted as in Terraform, but never sent: use sshKeyContents. */
    sshKeypath?: string;
    /** Default: /dev/sda1. */
    deviceName?: string;
    openPort?: string[];
    /** Default: 0. */
    blockDurationMinutes?: string | number;
    /** Default: t2.micro. */
    instanceType?: string;
    /** Default: 5. */
    retries?: string | number;
    /** Default: 16. */
    rootSize?: string | number;
    /** Default: 0.50. */
    spotPrice?: string;
    /** Default: ubuntu. */
    sshUser?: string;
    /** Default: gp2. */
    volumeType?: string;
    endpoint?: string;
    httpEndpoint?: string;
    httpTokens?: string;
    iamInstanceProfile?: string;
    keypairName?: string;
    kmsKey?: string;
    tags?: string;
    userdata?: string;
    encryptEbsVolume?: boolean;
    insecureTransport?: boolean;
    monitoring?: boolean;
    privateAddressOnly?: boolean;
    requestSpotInstance?: boolean;
    securityGroupReadonly?: boolean;
    useEbsOptimizedInstance?: boolean;
    usePrivateAddress?: boolean;
  };
  azureConfig?: {
    /** Sensitive. A cloud credential can hold it. */
    clientId?: string;
    /** Sensitive. A cloud credential can hold it. */
    subscriptionId?: string;
    /** Sensitive, and never returned by Rancher. A cloud credential can hold it. */
    clientSecret?: string;
    /** A cloud credential can hold it. */
    tenantId?: string;
    /** A cloud credential can hold it. Default: AzurePublicCloud. */
    environment?: string;
    /** Default: docker-machine-nsg. */
    nsg?: string;
    openPort?: string[];
    /** Default: docker-machine. */
    availabilitySet?: string;
    /** Default: docker-machine. */
    resourceGroup?: string;
    /** Default: docker-machine. */
    subnet?: string;
    /** Default: 30. */
    diskSize?: string | number;
    /** Default: 2376. */
    dockerPort?: string | number;
    /** Default: 3. */
    faultDomainCount?: string | number;
    /** Default: 5. */
    updateDomainCount?: string | number;
    /** Default: canonical:ubuntu-24_04-lts:server-gen1:latest. */
    image?: string;
    /** Default: westus. */
    location?: string;
    /** Default: Standard_D2_v2. */
    size?: string;
    /** Default: docker-user. */
    sshUser?: string;
    /** Default: Standard_LRS. */
    storageType?: string;
    /** Default: 192.168.0.0/16. */
    subnetPrefix?: string;
    /** Default: docker-machine-vnet. */
    vnet?: string;
    availabilityZone?: string;
    customData?: string;
    dns?: string;
    plan?: string;
    privateIpAddress?: string;
    tags?: string;
    acceleratedNetworking?: boolean;
    managedDisks?: boolean;
    noPublicIp?: boolean;
    staticPublicIp?: boolean;
    usePrivateIp?: boolean;
    usePublicIpStandardSku?: boolean;
  };
  digitaloceanConfig?: {
    /** Sensitive, and never returned by Rancher. A cloud credential can hold it. */
    accessToken?: string;
    /** Sensitive, and never returned by Rancher. */
    sshKeyContents?: string;
    /** Sensitive. */
    sshKeyFingerprint?: string;
    /** Accepted as in Terraform, but never sent: use sshKeyContents. */
    sshKeyPath?: string;
    /** Default: ubuntu-22-04-x64. */
    image?: string;
    /** Default: nyc3. */
    region?: string;
    /** Default: s-1vcpu-1gb. */
    size?: string;
    /** Default: 22. */
    sshPort?: string | number;
    /** Default: root. */
    sshUser?: string;
    tags?: string;
    userdata?: string;
    backups?: boolean;
    ipv6?: boolean;
    monitoring?: boolean;
    privateNetworking?: boolean;
  };
  harvesterConfig?: {
    vmNamespace: string;
    sshUser: string;
    /** Sensitive, and never returned by Rancher. A cloud credential can hold it. */
    kubeconfigContent?: string;
    /** A cloud credential can hold it. */
    clusterId?: string;
    /** A cloud credential can hold it. */
    clusterType?: string;
    /** Sensitive. */
    sshPassword?: string;
    diskInfo?: string;
    networkInfo?: string;
    /** Default: 2. */
    cpuCount?: string | number;
    /** Default: 0. */
    diskSize?: string | number;
    /** Default: 4. */
    memorySize?: string | number;
    /** Default: 22. */
    sshPort?: string | number;
    cloudConfig?: string;
    clusterName?: string;
    diskBus?: string;
    imageName?: string;
    keyPairName?: string;
    networkData?: string;
    networkModel?: string;
    networkName?: string;
    networkType?: string;
    sshPrivateKeyPath?: string;
    userData?: string;
    vgpuInfo?: string;
    vmAffinity?: string;
    cpuPinning?: boolean;
    enableEfi?: boolean;
    enableSecureBoot?: boolean;
    enableTpm?: boolean;
    isolateEmulatorThread?: boolean;
  };
  hetznerConfig?: {
    /** Sensitive. */
    apiToken: string;
    serverLabels?: {
      [k: string]: string;
    };
    /** Default: nbg1. */
    serverLocation?: string;
    userdata?: string;
    /** Default: ubuntu-18.04. */
    image?: string;
    /** Default: cx11. */
    serverType?: string;
    /** Default: 0. */
    imageId?: string | number;
    /** Default: 0. */
    existingKeyId?: string | number;
    networks?: string | string[];
    volumes?: string | string[];
    additionalKey?: string[];
    firewalls?: string[];
    keyLabel?: string[];
    existingKeyPath?: string;
    placementGroup?: string;
    autoSpread?: boolean;
    usePrivateNetwork?: boolean;
  };
  linodeConfig?: {
    /** Sensitive, and never returned by Rancher. A cloud credential can hold it. */
    token?: string;
    /** Sensitive, and never returned by Rancher. */
    rootPass?: string;
    /** Default: linode/ubuntu18.04. */
    image?: string;
    /** Default: g6-standard-4. */
    instanceType?: string;
    /** Default: us-east. */
    region?: string;
    /** Default: 2376. */
    dockerPort?: string | number;
    /** Default: 22. */
    sshPort?: string | number;
    /** Default: 512. */
    swapSize?: string | number;
    authorizedUsers?: string;
    label?: string;
    sshUser?: string;
    stackscript?: string;
    stackscriptData?: string;
    tags?: string;
    uaPrefix?: string;
    createPrivateIp?: boolean;
  };
  opennebulaConfig?: {
    user: string;
    /** Sensitive. */
    password: string;
    xmlRpcUrl: string;
    /** Default: docker. */
    sshUser?: string;
    b2dSize?: string;
    cpu?: string;
    devPrefix?: string;
    diskResize?: string;
    imageId?: string;
    imageName?: string;
    imageOwner?: string;
    memory?: string;
    networkId?: string;
    networkName?: string;
    networkOwner?: string;
    templateId?: string;
    templateName?: string;
    vcpu?: string;
    disableVnc?: boolean;
  };
  openstackConfig?: {
    authUrl: string;
    availabilityZone: string;
    region: string;
    /** Sensitive, and never returned by Rancher. A cloud credential can hold it. */
    password?: string;
    /** Sensitive, and never returned by Rancher. */
    privateKeyFile?: string;
    /** Sensitive. */
    applicationCredentialSecret?: string;
    floatingIpPool?: string;
    /** Default: 200. */
    activeTimeout?: string | number;
    /** Default: 4. */
    ipVersion?: string | number;
    /** Default: 22. */
    sshPort?: string | number;
    /** Default: root. */
    sshUser?: string;
    /** Default: 0. */
    volumeSize?: string | number;
    applicationCredentialId?: string;
    applicationCredentialName?: string;
    cacert?: string;
    domainId?: string;
    domainName?: string;
    endpointType?: string;
    flavorId?: string;
    flavorName?: string;
    imageId?: string;
    imageName?: string;
    keypairName?: string;
    netId?: string;
    netName?: string;
    secGroups?: string;
    tenantDomainId?: string;
    tenantDomainName?: string;
    tenantId?: string;
    tenantName?: string;
    userDataFile?: string;
    userDomainId?: string;
    userDomainName?: string;
    userId?: string;
    username?: string;
    volumeDevicePath?: string;
    volumeId?: string;
    volumeName?: string;
    volumeType?: string;
    bootFromVolume?: boolean;
    configDrive?: boolean;
    insecure?: boolean;
    novaNetwork?: boolean;
  };
  outscaleConfig?: {
    /** Sensitive. Required without a cloud credential. */
    accessKey?: string;
    /** Sensitive, and never returned by Rancher. Required without a cloud credential. */
    secretKey?: string;
    /** A cloud credential can hold it. Default: eu-west-2. */
    region?: string;
    /** Default: tinav2.c1r2p3. */
    instanceType?: string;
    /** Default: ami-2cf1fa3e. */
    sourceOmi?: string;
    /** Default: 1500. */
    rootDiskIops?: string | number;
    /** Default: 15. */
    rootDiskSize?: string | number;
    /** Default: gp2. */
    rootDiskType?: string;
    extraTagsAll?: string[];
    extraTagsInstances?: string[];
    securityGroupIds?: string[];
    subnetId?: string;
    kubernetesNodeNameAutotag?: boolean;
  };
  vsphereConfig?: {
    /** A cloud credential can hold it. */
    username?: string;
    /** A cloud credential can hold it. */
    vcenter?: string;
    /** A cloud credential can hold it. Default: 443. */
    vcenterPort?: string | number;
    /** Sensitive, and never returned by Rancher. A cloud credential can hold it. */
    password?: string;
    /** Sensitive. Default: tcuser. */
    sshPassword?: string;
    /** Default: https://releases.rancher.com/os/latest/rancheros-vmware.iso. */
    boot2dockerUrl?: string;
    /** One of vm, template, library or legacy. Default: legacy. */
    creationType?: string;
    customAttributes?: string[];
    tags?: string[];
    /** One of dhcp, fixed, transient or fixedAllocated. */
    vappIpAllocationPolicy?: string;
    /** One of IPv4 or IPv6. */
    vappIpProtocol?: string;
    /** One of iso or com.vmware.guestInfo. */
    vappTransport?: string;
    /** Default: 2. */
    cpuCount?: string | number;
    /** Default: 20480. */
    diskSize?: string | number;
    /** Default: 0. */
    gracefulShutdownTimeout?: string | number;
    /** Default: 2048. */
    memorySize?: string | number;
    /** Default: linux. */
    os?: string;
    /** Default: 22. */
    sshPort?: string | number;
    /** Default: docker. */
    sshUser?: string;
    /** Default: staff. */
    sshUserGroup?: string;
    cfgparam?: string[];
    network?: string[];
    vappProperty?: string[];
    cloneFrom?: string;
    cloudConfig?: string;
    cloudinit?: string;
    contentLibrary?: string;
    datacenter?: string;
    datastore?: string;
    datastoreCluster?: string;
    folder?: string;
    hostsystem?: string;
    pool?: string;
  };
}

export interface PoolProperties {
  /** A UUID, or REGION/UUID. Forces replacement. */
  clusterId: string;
  /** If left out, a replacement can create the new pool before deleting the old one. Forces replacement. Default: generated. */
  name?: string;
  /** Such as DEV1-M; case and "-" or "_" do not matter. Forces replacement. */
  nodeType: string;
  /** The number of nodes, from minSize to maxSize, and 0 is allowed. With autoscaling, it is only the first size and is never drift: a replacement starts at the live size. */
  size: number;
  /** The fewest nodes. Default: 1, or 0 when size is 0. */
  minSize?: number;
  /** The most nodes. Default: size. */
  maxSize?: number;
  /** Whether Scaleway resizes the pool. Turning this off resets the pool to the declared size. Default: false. */
  autoscaling?: boolean;
  /** Whether Scaleway repairs failing nodes. Default: false. */
  autohealing?: boolean;
  /** Davit adds a tag davit/mark=..., and leaves it out of plans. */
  tags?: string[];
  /** The cluster's version must offer it. Forces replacement. Default: containerd. */
  containerRuntime?: 'containerd' | 'docker' | 'crio';
  /** A UUID, or ZONE/UUID; "" leaves the group. Forces replacement. */
  placementGroupId?: string;
  /** Default: that of clusterId, then the connection's. */
  region?: string;
  /** Forces replacement. Default: the zone in the ID of a placement or security group, else the connection's zone, else the region's first zone. */
  zone?: string;
  /** Forces replacement. Default: Scaleway's. */
  rootVolumeType?: 'default_volume_type' | 'l_ssd' | 'b_ssd' | 'sbs_5k' | 'sbs_15k';
  /** At least 20. Forces replacement. Default: Scaleway's. */
  rootVolumeSizeInGb?: number;
  /** Gives the nodes no public IP address. This needs a Public Gateway. Forces replacement. Default: false. */
  publicIpDisabled?: boolean;
  /** For every node's kubelet. */
  kubeletArgs?: {
    [k: string]: string;
  };
  /** Without it, the live policy is left alone. */
  upgradePolicy?: {
    /** Nodes that may be down during an upgrade. Default: 1. */
    maxUnavailable?: number;
    /** Nodes that may be added during an upgrade. Default: 0. */
    maxSurge?: number;
  };
  /** A UUID, or ZONE/UUID. Without it, Scaleway chooses, and the live group is left alone. */
  securityGroupId?: string;
  /** For every node. */
  labels?: {
    [k: string]: string;
  };
  /** For every node, in any order. */
  taints?: {
    key: string;
    value?: string;
    effect: 'NoSchedule' | 'PreferNoSchedule' | 'NoExecute';
  }[];
  /** For a node as it starts. */
  startupTaints?: {
    key: string;
    value?: string;
    effect: 'NoSchedule' | 'PreferNoSchedule' | 'NoExecute';
  }[];
  /** Set it to the cluster's version to upgrade a pool that lags. Without it, or if the pool is newer, the live version is left alone. */
  version?: string;
  /** The same as the option wait. */
  wait?: boolean;
  /** The same as wait. */
  waitForPoolReady?: boolean;
}

export interface HelmReleaseProperties {
  /** The release's name. It cannot change. Default: the resource's name, or a member's key. */
  name?: string;
  /** The release's namespace. It cannot change. Default: default. */
  namespace?: string;
  /** Create the namespace if it is missing. Default: false. */
  createNamespace?: boolean;
  /** An https:// repository, or an oci:// registry and path. */
  repository?: string;
  /** The chart's name in the repository, or a whole oci:// or https:// URL. With archive, only a label. */
  chart: string;
  /** A version or a range. Default: the newest stable one. */
  version?: string;
  /** The chart itself, as a .tgz in base64. The command fills this in for a local chart. */
  archive?: string;
  /** A mapping, or a list of YAML texts that are merged in order. Strings may hold secret references. */
  values?:
    | {
        [k: string]: unknown;
      }
    | string[];
  /**
   * Single values, which override values.
   *
   * @maxItems 500
   */
  set?: {
    /** The path of a value, as in `helm --set`: `image.tag` or `hosts[0]`. */
    name: string;
    /** May hold a secret reference, and is then a string. */
    value: string | number | boolean;
    /** As --set, --set-string or --set-literal. Default: auto. */
    type?: 'auto' | 'string' | 'literal';
  }[];
  /**
   * Single strings that override set, and are masked wherever the chart puts them.
   *
   * @maxItems 100
   */
  setSensitive?: {
    /** The path of a value, as in `helm --set`: `image.tag` or `hosts[0]`. */
    name: string;
    /** May hold a secret reference, and is then a string. */
    value: string | number | boolean;
    /** As --set, --set-string or --set-literal. Default: auto. */
    type?: 'auto' | 'string' | 'literal';
  }[];
  /** Leave out the chart's crds/ folder. Default: false. */
  skipCrds?: boolean;
  /** The same as the option wait. */
  wait?: boolean;
}

export interface GroupProperties {
  /**
   * Connections, in waves. Default: the group's own connection.
   *
   * @minItems 1
   * @maxItems 50
   */
  rollout?: string[][];
  /** How long a wave must stay healthy before the next starts. Default: 0. */
  soak?: string | 0;
  /** How many members run at once. Default: 10. */
  parallel?: number;
  /** Values by connection, which members use as {{davit:var.NAME}}. */
  variables?: {
    [k: string]: {
      [k: string]: string | number | boolean | (string | number | boolean)[];
    };
  };
  /** The members, by key. */
  resources: {
    [k: string]: {
      /** Any type but a group. */
      type: string;
      /** Make the member once, on this connection. Default: on each of the rollout. */
      connection?: string;
      /** The type's properties. Strings may hold placeholders. */
      properties?: {
        [k: string]: unknown;
      };
      /** In place of properties, by connection. The command fills this in for a path with a placeholder. */
      propertiesOn?: {
        [k: string]: unknown;
      };
      /** In a file that the command reads, in place of type and properties: files or folders of manifests. */
      files?: {
        [k: string]: unknown;
      };
      /** In a file that the command reads, in place of type and properties: the folder of a kustomization. */
      kustomize?: {
        [k: string]: unknown;
      };
      /** The member's options, which override the group's. */
      options?: {
        /** Succeed only when every object is ready. Default: true. */
        wait?: boolean;
        /**
         * Your own rules for when a Kubernetes object is ready or has failed. They replace the built-in rules.
         *
         * @maxItems 100
         */
        waitFor?: {
          /** The kind of object that the rule is for. */
          kind: string;
          /** Only objects with this name. */
          name?: string;
          /** Only objects in this namespace. */
          namespace?: string;
          /** When the object is ready, as in kubectl wait --for: condition=Synced or jsonpath={.status.phase}=Running. Use create to skip the wait. */
          for: string;
          /** When the object has failed, in the same syntax. */
          failOn?: string;
        }[];
        /** How long an operation may take, such as 90s or 5m, from 1s to 3h. Default: set by the type. */
        timeouts?: {
          /** The timeout of each apply until the first one succeeds. */
          create?: string;
          /** The timeout of every later apply. */
          update?: string;
          /** The timeout of a delete. */
          delete?: string;
        };
        /** Take over objects that exist already. For this operation only. Default: false. */
        adopt?: boolean;
        /** Whether an object that cannot be updated is deleted and recreated. With never, the apply fails instead. Default: auto. */
        replace?: 'auto' | 'never';
        /**
         * The provider IDs of objects to replace even if they could be updated. The checks for protect and data loss still apply. For this operation only.
         *
         * @maxItems 100
         */
        forceReplace?: string[];
        /** Delete the objects that are no longer declared before creating any. For this operation only. Default: false. */
        pruneFirst?: boolean;
        /** Fetch and render a chart again even though nothing has changed. For this operation only. Default: false. */
        rerender?: boolean;
        /** Run none of a chart's hooks. For this operation only. Default: false. */
        skipHooks?: boolean;
        /** If the connection now reaches a different cluster or server, move the resource there. For this operation only. Default: false. */
        retarget?: boolean;
        /** Allow deleting objects that hold data: true for all of them, or a list of up to 100 provider IDs. For this operation only. Default: false. */
        allowDataLoss?: boolean | string[];
        /** What a failed apply does: keep its changes, or roll back to the last good revision. Default: keep. */
        onFailure?: 'keep' | 'rollback';
        /**
         * Fields that Davit sets when it creates an object, and afterwards neither updates nor reports as drift.
         *
         * @maxItems 100
         */
        ignore?: {
          /** Only objects of this kind. */
          kind?: string;
          /** Only objects with this name. */
          name?: string;
          /** Only objects in this namespace. */
          namespace?: string;
          /** A JSON pointer, such as /spec/replicas. */
          path: string;
        }[];
        /**
         * Fields of a manifest's or a chart's objects that are masked like a Secret's, and take secret references.
         *
         * @maxItems 100
         */
        sensitive?: {
          /** The kind of object that the rule is for. */
          kind: string;
          /** Only objects with this name. */
          name?: string;
          /** Only objects in this namespace. */
          namespace?: string;
          /** A JSON pointer, such as /spec/password. A step * stands for every key or item. */
          path: string;
        }[];
        /** Whether the scheduled check reports drift, corrects it, or skips this resource (off). Default: report. */
        drift?: 'report' | 'off' | 'correct';
        /** Whether an object is deleted or left running once no resource declares it. If unset, objects adopted from outside Davit are left running, and the rest are deleted. */
        deletionPolicy?: 'delete' | 'retain';
        /** Refuse to delete, prune or replace the resource's objects. Default: false. */
        protect?: boolean;
        /** Whether a pool's Nodes are drained before they are removed. Where that cannot be done, auto warns and goes on, and required fails. Default: auto. */
        drain?: 'auto' | 'required' | 'off';
        /** The kubernetes connection that reaches a pool's cluster. Default, and with an empty name: the kubeconfig that Scaleway gives. */
        drainConnection?: string;
        /** How many revisions to keep. The last good one is always kept too. Default: 20. */
        keepRevisions?: number;
        /**
         * For a group: write only to these connections and member keys, and remove no member. For this operation only.
         *
         * @minItems 1
         * @maxItems 100
         */
        only?: string[];
        /** Write even though the resource is suspended. For this operation only. Default: false. */
        ignoreSuspension?: boolean;
      };
      /** The keys of the members that are applied before this one. */
      dependsOn?: string[];
      /** Values that other members use as {{davit:KEY.NAME}}. */
      outputs?: {
        [k: string]: {
          /** The object's provider ID. Optional if the member has one object. */
          id?: string;
          /** A JSON pointer into the live object. */
          path: string;
        };
      };
    };
  };
}
