import { CustomResource, type Duration, Stack, Token } from 'aws-cdk-lib';
import { type IRole, Role } from 'aws-cdk-lib/aws-iam';
import { Construct, type IConstruct } from 'constructs';
import { optionsSchema } from '../../../shared/model/options.ts';
import type { ResourceOptions } from '../../../shared/model/schema-types.ts';
import { at, checkValue } from './check.ts';
import { prerequisites } from './dependencies.ts';
import { Substitutions, wireText } from './substitutions.ts';

/** The service, in this app or deployed by another. */
export interface IDavit extends IConstruct {
  /** The ARN of the function that answers CloudFormation. */
  readonly serviceToken: string;
  /** The roles of the steps that reach providers, which a `Connection` grants its rights to. */
  readonly stepRoles?: IRole[];
}

export interface ImportOptions {
  /** The five ARNs in the output `StepRoles` of Davit's stack. Only a `Connection` needs them. */
  readonly stepRoleArns?: string[];
}

export class ImportedDavit extends Construct implements IDavit {
  readonly serviceToken: string;
  readonly stepRoles?: IRole[];

  constructor(scope: Construct, id: string, serviceToken: string, { stepRoleArns }: ImportOptions = {}) {
    super(scope, id);
    if (!Token.isUnresolved(serviceToken) && !/^arn:[^:]+:lambda:/.test(serviceToken)) {
      const advice = "Pass the ARN of Davit's function, or Fn.importValue('DavitServiceToken').";
      throw new Error(`${this.node.path}: ${JSON.stringify(serviceToken)} is not a service token. ${advice}`);
    }
    this.serviceToken = serviceToken;
    this.stepRoles = stepRoleArns?.map((arn, index) => Role.fromRoleArn(this, `StepRole${index}`, arn));
  }
}

export interface OutputSource {
  /** The object's provider ID, such as `core/Service/shop/api`. Needless if the resource is one object. */
  readonly id?: string;
  /** A JSON pointer, such as `/status/loadBalancer/ingress/0/hostname`. */
  readonly path: string;
}

export interface ResourceProps {
  readonly davit: IDavit;
  /** Default: the only connection that fits. */
  readonly connection?: string;
  readonly options?: ResourceOptions;
  /** Values for `output()` to read, by name. */
  readonly outputs?: Record<string, OutputSource>;
  /** How long CloudFormation waits for an answer. Default, and at most: one hour. */
  readonly serviceTimeout?: Duration;
}

/** Gives the custom resource's properties that say what to provision. */
type Content = (scope: Construct, substitutions: Substitutions) => Record<string, string | undefined>;

function wireOutputs(outputs: Record<string, OutputSource>) {
  const entries = Object.entries(outputs).map(([name, { id, path }]) => {
    if (!/^[A-Za-z][A-Za-z0-9]{0,63}$/.test(name) || name === 'Name' || name === 'Id') {
      throw new Error(
        `outputs: ${JSON.stringify(name)} must be a letter and up to 63 letters or digits, and neither Name nor Id.`,
      );
    }
    if (!/^(?:\/|\$\{Token)/.test(path)) {
      throw new Error(`outputs.${name}.path: must be a JSON pointer such as /spec/clusterIP.`);
    }
    return [name, { Id: id, Path: path }];
  });
  return Object.fromEntries(entries);
}

/** One `Custom::DavitResource`. */
export abstract class DavitResource extends Construct {
  /** The resource's name in the API and the CLI. */
  readonly resourceName: string;
  readonly #resource: CustomResource;

  /** `moreConnections` are those that the resource's properties name. */
  protected constructor(
    scope: Construct,
    id: string,
    props: ResourceProps,
    content: Content,
    moreConnections: string[] = [],
  ) {
    super(scope, id);
    const { davit, connection, options, outputs, serviceTimeout } = props;
    const substitutions = new Substitutions();
    const properties = at(this, () => {
      if (!davit?.serviceToken) throw new Error('davit: is required. Pass a Davit, or Davit.fromServiceToken(...).');
      const what = content(this, substitutions);
      const how = options && substitutions.extract(options, 'options');
      if (how) checkValue(optionsSchema, how, 'options');
      return {
        ...what,
        Connection: connection,
        Options: how && wireText(how),
        Outputs: outputs && wireOutputs(outputs),
        Substitutions: substitutions.values,
      };
    });

    // "Default" leaves no trace in the logical ID, which is part of the resource's name.
    this.#resource = new CustomResource(this, 'Default', {
      resourceType: 'Custom::DavitResource',
      serviceToken: davit.serviceToken,
      serviceTimeout,
      properties,
    });
    this.resourceName = this.#resource.ref;
    // The service token depends on one function only. A deletion also needs the steps, their policies and access to the
    // cluster.
    this.#resource.node.addDependency(
      prerequisites(
        davit,
        this,
        [connection, options?.drainConnection, ...moreConnections].flatMap((name) => name || []),
      ),
    );
    this.node.addValidation({ validate: () => substitutions.problems(Stack.of(this)) });
  }

  /** `Id`, a key of `outputs`, or a scalar output of a single object, such as `uid`. */
  output(name: string): string {
    return this.#resource.getAttString(name);
  }
}

/** The props that belong to the resource's type. */
export function ownProps<Props extends ResourceProps>(props: Props): Omit<Props, keyof ResourceProps> {
  const {
    davit: _davit,
    connection: _name,
    options: _options,
    outputs: _outputs,
    serviceTimeout: _time,
    ...own
  } = props;
  return own;
}
