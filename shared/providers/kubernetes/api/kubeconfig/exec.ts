import { type ExecFileException, execFile } from 'node:child_process';
import { clip } from '../../../../model/errors.ts';
import { isObject, parseObject } from '../../../../model/json.ts';
import { redacted } from '../../../../model/redaction.ts';
import { type Kubeconfig, type Login, pathIn, pemOf, unusable } from './load.ts';
import { type Exec, isToken } from './schema.ts';

const pluginSeconds = 20;
/** A token is renewed this early, so that it does not expire on its way to the server. */
const earlyMs = 10_000;
/**
 * Matches the name of a flag or variable that holds a secret, such as --client-secret or API_KEY, but not the
 * subcommand get-token.
 */
const secretName = /^(-[\w-]*|\w*)(secret|token|password|key)$/i;

interface Issued {
  login: Login;
  /** NaN if the plugin gives no expiry. The credential is then used for one invocation only. */
  expiresAt: number;
}

const issued = new WeakMap<Kubeconfig, Issued>();
const running = new WeakMap<Kubeconfig, Promise<Issued>>();

/** The credential of an `exec` plugin, which is kept until it expires or is refused. */
export async function execLogin(kubeconfig: Kubeconfig, exec: Exec, refused?: Login): Promise<Login> {
  const kept = issued.get(kubeconfig);
  if (kept && kept.login !== refused && Date.now() < kept.expiresAt - earlyMs) return kept.login;
  issued.delete(kubeconfig);
  const run = running.get(kubeconfig) ?? runPlugin(kubeconfig, exec).finally(() => running.delete(kubeconfig));
  running.set(kubeconfig, run);
  const fresh = await run;
  issued.set(kubeconfig, fresh);
  return fresh.login;
}

async function runPlugin(kubeconfig: Kubeconfig, exec: Exec): Promise<Issued> {
  const failure = (cause: string) => unusable(kubeconfig.settings, `gave no credential: its plugin ${cause}`);
  const command = exec.command.includes('/') ? pathIn(kubeconfig, exec.command) : exec.command;
  const env = await environmentOf(kubeconfig, exec);
  const output = await new Promise<string>((resolve, reject) => {
    const options = { env, timeout: pluginSeconds * 1000, killSignal: 'SIGKILL' as const };
    const plugin = execFile(command, exec.args ?? [], options, (error, stdout, stderr) =>
      error ? reject(failure(whyFailed(error, stderr, exec))) : resolve(stdout),
    );
    // Standard input is closed, so that a plugin that prompts fails at once.
    plugin.stdin?.end();
  });

  // The output is never quoted, as it may be a token.
  const printed = parseObject(output);
  if (!printed) throw failure('did not print JSON. It must print an ExecCredential.');
  const {
    token,
    clientCertificateData: cert,
    clientKeyData: key,
    expirationTimestamp,
  } = isObject(printed.status) ? printed.status : {};
  const login: Login = {
    ...(typeof token === 'string' && isToken(token.trim()) && { authorization: `Bearer ${token.trim()}` }),
    ...(cert && key ? { certificate: { cert: String(cert), key: String(key) } } : {}),
  };
  if (login.authorization || login.certificate) return { login, expiresAt: Date.parse(String(expirationTimestamp)) };
  throw failure('printed neither status.token nor a certificate and its key. It must print an ExecCredential.');
}

function whyFailed({ code, killed, signal }: ExecFileException, stderr: string, exec: Exec): string {
  const { command, args = [], env = [], installHint } = exec;
  if (code === 'ENOENT')
    return `${command} was not found. ${installHint?.trim() ?? "Install it on davit serve's PATH."}`;
  if (typeof code === 'string') return `${command} cannot be run (${code}).`;
  // The plugin's stderr may repeat its arguments and variables, so the secrets among them are masked.
  const given = [
    ...env.map(({ name, value }) => [name, value ?? '']),
    ...args.map((arg, index) => (/^-[^=]*=/.test(arg) ? arg.split(/=(.*)/s) : [args[index - 1] ?? '', arg])),
  ];
  const secrets = given.flatMap(([name = '', value]) => (secretName.test(name) && value) || []);
  const said = clip(redacted(stderr.trim(), secrets), 500);
  const ending = killed
    ? `did not end in ${pluginSeconds} s, and cannot prompt for a login`
    : `ended with ${code ?? signal}`;
  return `${ending}${said ? `: ${said}` : '. Run it yourself to see why.'}`;
}

/** A plugin such as `aws eks get-token` must see the AWS settings of the user, not those of the function. */
async function environmentOf(kubeconfig: Kubeconfig, exec: Exec): Promise<NodeJS.ProcessEnv> {
  const cluster = exec.provideClusterInfo ? await clusterInfoOf(kubeconfig) : undefined;
  const request = { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec: { interactive: false, cluster } };
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('AWS_'))),
    ...JSON.parse(process.env.DAVIT_HOST_AWS_ENV ?? '{}'),
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value ?? ''])),
    KUBERNETES_EXEC_INFO: JSON.stringify(request),
  };
}

async function clusterInfoOf(kubeconfig: Kubeconfig): Promise<object> {
  const { cluster } = kubeconfig;
  const ca = await pemOf(kubeconfig, cluster, 'certificate-authority');
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': cluster['proxy-url'],
    'disable-compression': cluster['disable-compression'],
    config: cluster.extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
}
