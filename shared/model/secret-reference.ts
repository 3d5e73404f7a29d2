/** CloudFormation's `{{resolve:secretsmanager:ID[:SecretString[:KEY[:STAGE[:VERSION]]]]}}`. */
export interface Reference {
  /** A name or an ARN. */
  id: string;
  key?: string;
  stage?: string;
  version?: string;
}

/** A value that may hold references. `place` names it in errors. */
export interface Referring {
  place: string;
  text: string;
}

/** Gives each text with its references replaced, or throws all problems together. */
export type ResolveReferences = (values: Referring[]) => Promise<string[]>;

const anyOpening = /\{\{resolve:(secretsmanager|ssm|ssm-secure):/;
const whole = /\{\{resolve:secretsmanager:([^{}]*)\}\}/;
const parts =
  /^(?<id>arn:[a-z-]+:secretsmanager:[a-z\d-]+:\d{12}:secret:[^\s:]+|(?!arn:)[^\s:]+)(?::(?:SecretString)?(?::(?<key>[^:]+)?(?::(?<stage>[^:]+)?(?::(?<version>[^:]+)?)?)?)?)?$/;

export const holdsReference = (value: string): boolean => value.includes('{{') && anyOpening.test(value);

/** The literal pieces and the references of a text, in order. What is not a well-formed reference stays literal. */
export function piecesOf(value: string): (string | Reference)[] {
  return value.split(whole).map((piece, at) => {
    if (at % 2 === 0) return piece;
    const { id, key, stage, version } = parts.exec(piece)?.groups ?? {};
    return id ? { id, key, stage, version } : `{{resolve:secretsmanager:${piece}}}`;
  });
}

const parameterProblem = (service: string) =>
  `holds a {{resolve:${service}:...}} reference, which Davit does not resolve. Put the value in its place, or keep it in Secrets Manager.`;

/** The problem with a value in a place where references are not resolved. The message never quotes the value. */
export function strayReferenceProblem(value: string): string | undefined {
  const service = anyOpening.exec(value)?.[1];
  if (service !== 'secretsmanager') return service && parameterProblem(service);
  return "holds a {{resolve:secretsmanager:...}} reference, which is resolved only in a Secret's values, in sensitive Rancher fields and in the fields that the option sensitive names. Put the value in its place.";
}

/** The problem with a value in a place where references are resolved. The message never quotes the value. */
export function referenceProblem(value: string): string | undefined {
  const left = piecesOf(value).find((piece) => typeof piece === 'string' && holdsReference(piece));
  const service = typeof left === 'string' ? anyOpening.exec(left)?.[1] : undefined;
  if (service !== 'secretsmanager') return service && parameterProblem(service);
  return 'holds a malformed reference. Write {{resolve:secretsmanager:ID[:SecretString[:KEY[:STAGE[:VERSION]]]]}}, where ID is a name or an ARN.';
}
