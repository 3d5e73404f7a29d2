// What to type instead, for people whose habits come from Terraform, kubectl or Helm.

/** Each row has the words that get its hint, separated by spaces. */
type Hints = [words: string, hint: string][];

const commands: Hints = [
  ['destroy uninstall remove rm del down', 'Use "davit delete NAME".'],
  ['install upgrade', 'Use "davit apply NAME --chart CHART" or "davit apply NAME -f FILE". Each creates and updates.'],
  ['create deploy up update sync', 'Use "davit apply NAME -f FILE", which creates and updates.'],
  ['edit patch set scale label annotate', 'Change the manifest, and run "davit apply NAME -f FILE".'],
  ['preview validate lint', 'Use "davit plan NAME -f FILE" or "davit plan --app cdk.out". Neither changes anything.'],
  ['show describe status', 'Use "davit get NAME".'],
  ['health', 'Use "davit get NAME", or "davit list --health degraded".'],
  ['ls', 'Use "davit list".'],
  ['state', 'Use "davit list" or "davit get NAME". To forget objects and leave them: "davit delete NAME --retain".'],
  ['taint replace', 'Use "davit apply NAME --replace ID".'],
  ['undo revert restore', 'Use "davit rollback NAME". "davit revisions NAME" lists what you can go back to.'],
  ['pause freeze lock', 'Use "davit suspend NAME", which stops every write until "davit resume NAME".'],
  ['unpause unfreeze unsuspend', 'Use "davit resume NAME".'],
  [
    'rollout',
    'Use "davit watch NAME" for status, "davit revisions NAME" for history, and "davit rollback NAME" for undo.',
  ],
  ['wait', 'An apply waits for readiness by itself. "davit watch NAME" follows it.'],
  ['logs events', 'Use "davit history NAME" for operations, and kubectl for pods.'],
  ['force-unlock unlock stop abort', 'Use "davit cancel NAME", which also frees the lock.'],
  ['init start', 'Use "davit serve". Nothing needs initialising.'],
  ['config login workspace', '"davit connections" lists the connections. To set them, see "davit serve --help".'],
  ['explain api-resources providers', 'Use "davit types".'],
  ['template', 'Use "davit plan NAME --chart CHART", which shows what the chart would make.'],
  ['repo registry', 'Give the repository with --repo URL. Logins go in the setting chartRepositories.'],
  ['dependency package', 'Use Helm for that. "davit apply NAME --chart FOLDER" then packs the folder as it is.'],
  ['kustomize', 'Use "davit plan NAME -k DIR".'],
  ['adopt', 'Use "davit import", or "davit apply NAME --adopt".'],
  ['drift', 'Use "davit refresh NAME".'],
  ['version', 'Use "davit --version".'],
];

const options: Hints = [
  ['auto-approve', 'Use --yes.'],
  ['dry-run', 'Use "davit plan NAME", with --delete for a deletion.'],
  ['destroy', 'Use "davit plan NAME --delete", or "davit delete NAME".'],
  ['replace', 'Use "davit apply NAME --replace ID".'],
  ['protect', 'That is an option. Put "protect: true" in a file, and pass the file with --options.'],
  ['out', 'Davit keeps every plan. Apply it with "davit apply NAME --plan ID", using the ID that the plan prints.'],
  ['plan', 'Use "davit apply NAME --plan ID", also for the plan of a rollback, or "davit delete NAME --plan ID".'],
  [
    'to-revision revision',
    'Use "davit rollback NAME --to N", "davit plan NAME --to N" or "davit get NAME --revision N".',
  ],
  ['description', 'Use --message.'],
  ['raw', 'Leave it out: "davit output NAME KEY" prints a string without quotes.'],
  ['target', 'A resource is applied whole. Put what must change alone in a resource of its own.'],
  ['refresh-only', 'Use "davit refresh NAME".'],
  ['o oyaml ojson output', 'Use --json.'],
  ['kubeconfig context kube-context', 'That is a flag of "davit serve". To choose among its connections, use -c.'],
  ['atomic rollback-on-failure', 'Use --rollback.'],
  ['take-ownership', 'Use --adopt.'],
  ['cascade', 'To leave the objects in place, use "davit delete NAME --retain".'],
  ['wait prune server-side force-conflicts install', 'Leave it out: Davit does that by default.'],
  [
    'chart repo chart-version values set set-string set-sensitive create-namespace skip-crds',
    'That is a flag of "davit plan NAME --chart CHART" and "davit apply NAME --chart CHART".',
  ],
  ['set-file set-json set-literal', 'Put the value in a YAML file, and pass the file with --values.'],
  ['reuse-values reset-values reset-then-reuse-values', 'Leave it out, and give all the values each time.'],
  ['username password ca-file', "A repository's login goes in the setting chartRepositories."],
  ['var var-file', 'Davit takes finished manifests with -f, or a chart with --chart and --values.'],
  [
    'f filename k kustomize',
    'This command takes no files. To see what files would change, use "davit plan NAME -f FILE".',
  ],
];

const hintFor = (hints: Hints, word = '') =>
  hints.find(([words]) => words.split(' ').includes(word.toLowerCase()))?.[1];

/** Commander's message for a usage error, with the next step. */
export function withNextStep(message: string): string {
  const [first = ''] = message.split('\n');
  const hint =
    hintFor(commands, /^unknown command '(.*)'/.exec(first)?.[1]) ??
    hintFor(options, /^unknown option '--?([\w-]+)/.exec(first)?.[1]);
  // The hint replaces Commander's guess, which goes by spelling alone.
  if (hint) return `${first}\n${hint}`;
  if (/^too many arguments for '(get|delete)'/.test(first)) {
    return `${first}\nGive the name of one resource, not a kind and a name. "davit list" shows those that exist.`;
  }
  if (first.startsWith("too many arguments for 'rollback'")) {
    return `${first}\nGive the name of one resource, and the revision with --to, as in "davit rollback NAME --to 3".`;
  }
  if (first === "missing required argument 'from'") {
    const advice = 'To compare files with the live objects, use "davit plan NAME -f FILE".';
    return `${first}\nGive a revision, as in "davit diff NAME 3". ${advice}`;
  }
  if (first === "missing required argument 'name'") {
    return `${first}\nName the resource, as in "davit apply NAME -f FILE". "davit list" shows those that exist.`;
  }
  return `${message}\nRun "davit --help" or "davit COMMAND --help" for usage.`;
}
