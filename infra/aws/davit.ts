import { Names, Stack } from 'aws-cdk-lib';
import type { HttpApi, ThrottleSettings } from 'aws-cdk-lib/aws-apigatewayv2';
import type { Alarm, Dashboard, Metric, MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import type { ITable, Table } from 'aws-cdk-lib/aws-dynamodb';
import { EventBus } from 'aws-cdk-lib/aws-events';
import type { Grant, IGrantable, Role } from 'aws-cdk-lib/aws-iam';
import type { IKey, Key } from 'aws-cdk-lib/aws-kms';
import type { IFunction, ILayerVersion } from 'aws-cdk-lib/aws-lambda';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { problemsError } from '../../shared/model/errors.ts';
import { limits } from '../../shared/model/limits.ts';
import { stepNames } from '../../shared/model/progress.ts';
import type { DavitSettings } from '../../shared/model/schema-types.ts';
import { rollOut } from '../../statemachines/roll-out.ts';
import { addAlarms, addRenderAlarm, ownMetric } from './alarms.ts';
import { grantRoutes } from './callers.ts';
import { grantChartRepositories } from './chart-grants.ts';
import { at } from './constructs/check.ts';
import { Connection, type ConnectionSettings } from './constructs/connection.ts';
import { connectionsOf } from './constructs/dependencies.ts';
import { type IDavit, ImportedDavit, type ImportOptions } from './constructs/resource.ts';
import { addDashboard } from './dashboard.ts';
import { EksAccess, type EksCluster, type EksClusterOptions } from './eks-access.ts';
import { addFlow, addFlowLogs, addObjectFlows } from './flows.ts';
import { DavitFunction, type FunctionSetup, grantManifests } from './function.ts';
import { type FunctionName, needs } from './grants.ts';
import { addHttpApi } from './http-api.ts';
import { type NetworkProps, networkOf } from './network.ts';
import { inlinePolicyProblems } from './policy-size.ts';
import { propProblems } from './prop-problems.ts';
import { Renderer } from './renderer.ts';
import { addRules } from './rules.ts';
import { environmentProblems, readSettings } from './settings.ts';
import { addDeadLetters, addKey, addTable } from './storage.ts';

export type MetricName =
  | 'OperationsSucceeded'
  | 'OperationsFailed'
  | 'OperationSeconds'
  | 'InternalFailures'
  | 'StackWarnings'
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
  /** Tells this deployment from others of the same app in one account and Region. It is added to the bus's name. */
  readonly deploymentName?: string;
  /** A table that a Davit has written, such as one restored from a backup. Default: a new table. */
  readonly table?: ITable;
  /** The key that the table's content is encrypted with. Default: a key of this construct's own. */
  readonly key?: IKey;
}

/** The timeout of each entrance's function. API Gateway gives up after 30 seconds. */
const entranceSeconds = { api: 29, cloudformation: 60, events: 60, sweep: 55 };

/** The service: a table and its key, the steps, the state machines, and the entrances. */
export class Davit extends Construct implements IDavit {
  /** A service that another app has deployed, in the same account and Region. */
  static fromServiceToken(scope: Construct, id: string, serviceToken: string, options?: ImportOptions): IDavit {
    return new ImportedDavit(scope, id, serviceToken, options);
  }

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
  readonly dashboard: Dashboard;
  readonly #own: { table?: Table; key?: Key } = {};
  readonly #around: FunctionSetup;
  readonly #plan: DavitFunction;
  readonly #alarmTopic: ITopic | undefined;
  #renderer: Renderer | undefined;

  constructor(scope: Construct, id: string, props: DavitProps = {}) {
    super(scope, id);
    const { vpc, vpcSubnets, securityGroup, ...rest } = props;
    const { manifestBuckets, alarmTopic, logRetention, throttle, helm, deploymentName, ...more } = rest;
    const { table: givenTable, key: givenKey, ...settings } = more;
    const problems = propProblems(props);
    if (problems.length > 0) throw new Error(`${this.node.path}: ${problemsError(problems).message}`);
    if (!givenKey) this.#own.key = addKey(this);
    if (!givenTable) this.#own.table = addTable(this);
    const [key, table] = [givenKey ?? this.key, givenTable ?? this.table];
    const eventBusName = deploymentName && `${Names.uniqueId(this).slice(-200)}-${deploymentName}`;
    this.bus = new EventBus(this, 'Bus', { eventBusName });
    this.deadLetters = addDeadLetters(this);
    const { bus, deadLetters } = this;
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
    const flowLogs = addFlowLogs(this, around.logRetention);
    const objectFlows = addObjectFlows(this, functions, flowLogs);
    add('group', limits.functionSeconds).useFlows(objectFlows);
    const { check, ...standardFlows } = objectFlows;
    const flows = { ...standardFlows, 'roll-out': addFlow<'group'>(this, 'RollOut', functions, rollOut, flowLogs) };
    for (const [name, seconds] of Object.entries(entranceSeconds) as [FunctionName, number][]) {
      const entrance = add(name, seconds);
      entrance.useFlows(name === 'sweep' ? { ...flows, check } : flows);
      if (name === 'events') entrance.handler.addEnvironment('DAVIT_DEAD_LETTERS', deadLetters.queueUrl);
      if (name === 'cloudformation') grantManifests(entrance, manifestBuckets);
    }

    this.serviceToken = functions.cloudformation.functionArn;
    this.api = addHttpApi(this, functions.api, around.logRetention, throttle);
    const parts = { ...around, functions, machines: Object.values(flows), api: this.api };
    addRules(this, parts);
    this.alarms = addAlarms(this, parts, alarmTopic);
    const logGroups = ['finish', 'sweep'].map((name) => (this.node.findChild(name) as DavitFunction).logGroup);
    const { driftCheckMinutes } = around.settings;
    this.dashboard = addDashboard(this, { service: around.service, alarms: this.alarms, logGroups, driftCheckMinutes });
    this.node.addValidation({ validate: () => environmentProblems(Object.values(functions)) });
    this.node.addValidation({ validate: () => inlinePolicyProblems(this, this.stepRoles) });
    if (helm) this.enableHelm(helm === true ? undefined : helm.layer);
  }

  /** The table that this construct made. Throws if the props gave one. */
  get table(): Table {
    if (this.#own.table) return this.#own.table;
    throw new Error(`${this.node.path}: has no table of its own. Use the one in its props.`);
  }

  /** The key that this construct made. Throws if the props gave one. */
  get key(): Key {
    if (this.#own.key) return this.#own.key;
    throw new Error(`${this.node.path}: has no key of its own. Use the one in its props.`);
  }

  /** Makes a connection in Davit's stack. For another stack, use the construct `Connection`. */
  addConnection(name: string, settings: ConnectionSettings, options: { readonly adopt?: boolean } = {}): Connection {
    this.#checkFree(name, options.adopt);
    return new Connection(this, `Connection-${name}`, { davit: this, name, settings, ...options });
  }

  #checkFree(name: string, adopt = false): void {
    const isTaken = connectionsOf(this).has(name) || (!adopt && Object.hasOwn(this.#around.settings.connections, name));
    if (isTaken) throw new Error(`${this.node.path}: There is already a connection called ${name}.`);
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
    this.#checkFree(name);
    const callers = { roles: this.stepRoles, securityGroup: this.#around.network?.securityGroups[0] };
    const access = at(this, () => new EksAccess(this, `Eks-${name}`, cluster, callers, options));
    const parts = access.node.children;
    const eks = { clusterName: cluster.clusterName, roleArn: access.role.roleArn };
    const settings = { provider: 'kubernetes', eks, allow: options.allow } as const;
    new Connection(access, 'Connection', { davit: this, name, settings }, true).node.addDependency(...parts);
  }

  /** Lets `grantee` plan and read the named resources, or with no names all. A name may end in `*`. */
  grantPlan(grantee: IGrantable, ...namePatterns: string[]): Grant {
    return at(this, () => grantRoutes(this.api, grantee, 'plan', namePatterns));
  }

  /** Like `grantPlan`, with apply, rollback, delete, import, refresh, suspend, resume and cancel. */
  grantApply(grantee: IGrantable, ...namePatterns: string[]): Grant {
    return at(this, () => grantRoutes(this.api, grantee, 'apply', namePatterns));
  }

  metric(name: MetricName, options?: MetricOptions): Metric {
    return ownMetric(this.#around.service, name, options);
  }
}
