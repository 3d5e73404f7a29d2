// Tries a connection by planning an object that nobody has, which makes the provider sign in and read.
import { randomBytes } from 'node:crypto';
import { type DavitClient, type Declaration, OperationError } from '../../shared/client/index.ts';
import { DavitError, type Failure } from '../../shared/model/errors.ts';
import { type Check, failed, failureOf, passed } from './check.ts';

interface Subject {
  /** The name of the resource to plan. */
  name: string;
  namespace: string;
  connection: string;
  /** Undefined if the caller may not list the connections. */
  provider?: string;
}

const options = { timeouts: { create: '30s', delete: '30s' } };
/** No cluster has this ID, so Scaleway's "not found" proves that it has accepted the key. */
const absentCluster = '00000000-0000-4000-8000-000000000000';

const unusedName = () => `davit-doctor-${randomBytes(4).toString('hex')}`;

function configMap({ connection, namespace }: Subject): Declaration {
  const manifest = JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: unusedName() } });
  return { type: 'kubernetes_manifest', connection, properties: { manifest, namespace }, options };
}

const probes: Record<string, (subject: Subject) => Declaration> = {
  kubernetes: configMap,
  rancher: ({ connection }) => {
    const properties = { name: unusedName(), digitaloceanConfig: { accessToken: 'unused' } };
    return { type: 'rancher2_node_template', connection, properties, options };
  },
  scaleway: ({ connection }) => {
    // A key is valid in every region, and a connection need not have one.
    const properties = { name: unusedName(), clusterId: `fr-par/${absentCluster}`, nodeType: 'DEV1-M', size: 1 };
    return { type: 'scaleway_k8s_pool', connection, properties, options };
  },
};

const isMissing = ({ message }: Failure) => message.startsWith('connection: there is no');

function adviceFor({ code, message }: Failure): string {
  if (message.includes('allow list')) return 'Pass --name with an unused name that the connection allows.';
  if (message.includes('execute-api')) return 'Pass --name with an unused name that your grant covers.';
  switch (code) {
    case 'NetworkFailure':
      return "Check the connection's address. On AWS, a private target needs Davit in a VPC with a route to it.";
    case 'InvalidCredentials':
      return "Renew the connection's credential, where its settings say that it is kept.";
    case 'AccessDenied':
      return "Give the connection's identity that right, or pass -n with a namespace that it may use.";
    case 'InvalidRequest':
    case 'NotFound':
      return "Check the connection's settings, and that the namespace of -n exists.";
    default:
      return "Try again. If it still fails, read the log of Davit's plan function.";
  }
}

/** `provider` is set once the connection has passed. */
export async function checkConnection(davit: DavitClient, subject: Subject): Promise<Check & { provider?: string }> {
  const check = `connection ${subject.connection}`;
  let refusal: Failure | undefined;
  for (const [provider, probe] of Object.entries(probes)) {
    if ((subject.provider ?? provider) !== provider) continue;
    const error: unknown = await davit.plan(subject.name, probe(subject)).then(
      () => undefined,
      (thrown) => thrown,
    );
    if (error !== undefined && !(error instanceof DavitError)) throw error;
    const isAnswer = error instanceof OperationError && isAbsence(provider, error.failure);
    if (!error || isAnswer) return { ...passed(check, 'It is reachable, and accepts the credential.'), provider };
    refusal = error.failure;
    // Only a connection of another provider is worth another probe.
    if (!isMissing(refusal)) break;
  }
  if (refusal && isMissing(refusal)) return failed(check, 'There is no such connection.', 'See "davit connections".');
  if (refusal) return failed(check, refusal.message, adviceFor(refusal));
  const unknown = failed(check, `This command has no check for ${subject.provider}.`, 'Use a newer davit command.');
  return { ...unknown, status: 'warning' };
}

/** The target has answered that what the probe refers to is missing, which it says only to a valid credential. */
function isAbsence(provider: string, { code, message }: Failure): boolean {
  if (code !== 'NotFound' && code !== 'InvalidRequest') return false;
  return provider === 'scaleway' ? message.includes(absentCluster) : provider === 'rancher' && /driver/i.test(message);
}

/** Applies an empty ConfigMap, and deletes it whether or not that worked. */
export async function checkApplyAndDelete(davit: DavitClient, subject: Subject): Promise<Check[]> {
  const { name, connection, namespace } = subject;
  const refusal = await failureOf(davit.apply(name, configMap(subject), { message: 'davit doctor' }));
  const leftover = await failureOf(davit.delete(name, { timeout: options.timeouts.delete }));
  const applied = refusal
    ? failed('apply', refusal.message, adviceFor(refusal))
    : passed('apply', `An empty ConfigMap was made in the namespace ${namespace} on ${connection}.`);
  if (leftover) return [applied, failed('delete', leftover.message, `Fix that, and run "davit delete ${name}".`)];
  return refusal ? [applied] : [applied, passed('delete', 'The ConfigMap is gone again.')];
}
