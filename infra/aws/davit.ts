import { Stack } from 'aws-cdk-lib';
import type { HttpApi, ThrottleSettings } from 'aws-cdk-lib/aws-apigatewayv2';
import type { Alarm, Metric, MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import type { Table } from 'aws-cdk-lib/aws-dynamodb';
import { EventBus } from 'aws-cdk-lib/aws-events';
import type { Grant, IGrantable, Role } from 'aws-cdk-lib/aws-iam';
import type { Key } from 'aws-cdk-lib/aws-kms';
import type { IFunction, ILayerVersion } from 'aws-cdk-lib/aws-lambda';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { limits } from '../../shared/model/limits.ts';
import { stepNames } from '../../shared/model/progress.ts';
import type { DavitSettings } from '../../shared/model/schema-types.ts';
import { rollOut } from '../../statemachines/roll-out.ts';
import { addAlarms, addRenderAlarm, ownMetric } from './alarms.ts';
import { grantRoutes } from './callers.ts';
import { grantChartRepositories } from './chart-grants.ts';
import { grantConnection } from './connection-grants.ts';
import { at } from './constructs/check.ts';
import { type IDavit, ImportedDavit } from './constructs/resource.ts';
import { EksAccess, type EksCluster, type EksClusterOptions } from './eks-access.ts';
import { addFlow, addObjectFlows } from './flows.ts';
import { DavitFunction, type FunctionSetup, grantManifests } from './function.ts';
import { type FunctionName, needs } from './grants.ts';
import { addHttpApi } from './http-api.ts';
import { type NetworkProps, networkOf } from './network.ts';
import { Renderer } from './renderer.ts';
import { addRules } from './rules.ts';
import { environmentProblems, readSettings } from './settings.ts';
import { addDeadLetters, addKey, addTable } from './storage.ts';

export type MetricName =
  | 'OperationsSucceeded'
  | 'OperationsFailed'
  | 'OperationSeconds'
  | 'InternalFailures'
  | 'DriftedResources'
  | 'UnhealthyResources';

export interface HelmProps {
  /** A layer with Helm 3.19 or later for x86-64 at `helm/helm`. Default: AWS's kubectl layer. */
  readonly layer?: ILayerVersion;
}

export interface DavitProps extends DavitSettings, NetworkProps {
  /** Where a `ManifestS3Uri` may point. Default: the asset bucket that `cdk bootstrap` made. */
  readonly manifestBuckets?: IBucket[];
  /** The topic that every alarm notifies. */
  readonly alarmTopic?: ITopic;
  /** How long to keep the functions' logs and the API's access log. Default: one month. */
  readonly logRetention?: RetentionDays;
  /** The rate limit of each route of the API. Default: 50 requests a second, in bursts of 100. */
  readonly throttle?: ThrottleSettings;
  /** Adds the function that renders Helm charts. Default: only if the app has a `HelmChart` for this Davit. */
  readonly helm?: boolean | HelmProps;
}

/** The timeout of each entrance's function. API Gateway gives up after 30 seconds. */
const entranceSeconds = { api: 29, cloudformation: 60, events: 60, sweep: 55 };

/** The service: a table and its key, the steps, the state machines, and the entrances. */
export class Davit extends Construct implements IDavit {
  /** A service that another app has deployed, in the same account and Region. */
  static fromServiceToken(scope: Construct, id: string, serviceToken: string): IDavit {
    return new ImportedDavit(scope, id, serviceToken);
  }

  readonly table: Table;
  readonly key: Key;
  readonly api: HttpApi;
  /** The bus that takes commands and publishes results. */
  readonly bus: EventBus;
  /** Receives the commands and requests that could not be handled at all. */
  readonly deadLetters: Queue;
  /**
   * The `ServiceToken` of a `Custom::DavitResource`. It must never change, because CloudFormation cannot update a
   * token.
   */
  readonly serviceToken: string;
  /** The roles of the five steps that reach providers. */
  readonly stepRoles: Role[];
  readonly alarms: Alarm[];
  readonly #around: FunctionSetup;
  readonly #plan: DavitFunction;
  readonly #alarmTopic: ITopic | undefined;
  #renderer: Renderer | undefined;

  constructor(scope: Construct, id: string, props: DavitProps = {}) {
    super(scope, id);
    const { vpc, vpcSubnets, securityGroup, ...rest } = props;
    const { manifestBuckets, alarmTopic, logRetention, throttle, helm, ...settings } = rest;
    this.key = addKey(this);
    this.table = addTable(this);
    this.bus = new EventBus(this, 'Bus');
    this.deadLetters = addDeadLetters(this);
    const { key, table, bus, deadLetters } = this;
    const around = {
      ...{ key, table, bus, deadLetters },
      settings: at(this, () => readSettings(settings)),
      service: Stack.of(this).stackName,
      logRetention: logRetention ?? RetentionDays.ONE_MONTH,
      network: networkOf(this, { vpc, vpcSubnets, securityGroup }),
    };
    this.#around = around;
    this.#alarmTopic = alarmTopic;

    const functions = {} as Record<FunctionName, IFunction>;
    const add = (name: FunctionName, seconds: number) => {
      const added = new DavitFunction(this, name, seconds, around);
      functions[name] = added.handler;
      return added;
    };
    const steps = stepNames.map((name) => ({ name, role: add(name, limits.functionSeconds).role }));
    this.stepRoles = steps.filter(({ name }) => needs[name].connects).map(({ role }) => role);
    this.#plan = this.node.findChild('plan') as DavitFunction;
    const objectFlows = addObjectFlows(this, functions);
    add('group', limits.functionSeconds).useFlows(objectFlows);
    const flows = { ...objectFlows, 'roll-out': addFlow<'group'>(this, 'RollOut', functions, rollOut) };
    for (const [name, seconds] of Object.entries(entranceSeconds) as [FunctionName, number][]) {
      const entrance = add(name, seconds);
      entrance.useFlows(flows);
      if (name === 'events') entrance.handler.addEnvironment('DAVIT_DEAD_LETTERS', deadLetters.queueUrl);
      if (name === 'cloudformation') grantManifests(entrance, manifestBuckets);
    }

    this.serviceToken = functions.cloudformation.functionArn;
    this.api = addHttpApi(this, functions.api, around.logRetention, throttle);
    const parts = { ...around, functions, machines: Object.values(flows), api: this.api };
    addRules(this, parts);
    this.alarms = addAlarms(this, parts, alarmTopic);
    this.node.addValidation({ validate: () => environmentProblems(Object.values(functions)) });
    if (helm) this.enableHelm(helm === true ? undefined : helm.layer);
  }

  /** Adds the function that renders Helm charts, unless it is there already. */
  enableHelm(layer?: ILayerVersion): void {
    at(this, () => {
      if (this.#renderer) return this.#renderer.checkLayer(layer);
      this.#renderer = new Renderer(this, this.#around, this.#plan, layer);
      grantChartRepositories(this.#plan, this.#around.settings.chartRepositories ?? {});
      this.alarms.push(addRenderAlarm(this, this.#renderer.handler, this.#alarmTopic));
    });
  }

  /** Makes a connection called `name`, with access to the cluster and, given a VPC, a way to its endpoint. */
  addEksCluster(name: string, cluster: EksCluster, options: EksClusterOptions = {}): void {
    const { settings, network } = this.#around;
    at(this, () => {
      if (Object.hasOwn(settings.connections, name)) throw new Error(`There is already a connection called ${name}.`);
      const callers = { roles: this.stepRoles, securityGroup: network?.securityGroups[0] };
      const { role } = new EksAccess(this, `Eks-${name}`, cluster, callers, options);
      const eks = { clusterName: cluster.clusterName, roleArn: role.roleArn };
      const connection = { provider: 'kubernetes', eks, allow: options.allow };
      Object.assign(settings.connections, readSettings({ connections: { [name]: connection } }).connections);
      for (const step of this.stepRoles) grantConnection(step, connection);
    });
  }

  /** Lets `grantee` plan and read the named resources, or with no names all. A name may end in `*`. */
  grantPlan(grantee: IGrantable, ...namePatterns: string[]): Grant {
    return at(this, () => grantRoutes(this.api, grantee, 'plan', namePatterns));
  }

  /** Like `grantPlan`, with apply, delete, import, refresh and cancel. */
  grantApply(grantee: IGrantable, ...namePatterns: string[]): Grant {
    return at(this, () => grantRoutes(this.api, grantee, 'apply', namePatterns));
  }

  metric(name: MetricName, options?: MetricOptions): Metric {
    return ownMetric(this.#around.service, name, options);
  }
}
