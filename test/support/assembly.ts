import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** The template that the build synthesized, as a copy that may be changed. */
export const builtTemplate = () => JSON.parse(readFileSync('dist/stack/Davit.template.json', 'utf8'));

export const resourcesOf = (template, type: string) =>
  Object.entries(template.Resources).flatMap(([id, resource]) => (resource.Type === type ? { id, ...resource } : []));

export const functionIn = (template, name: string) =>
  resourcesOf(template, 'AWS::Lambda::Function').find(({ Properties }) => Properties.Description === `Davit ${name}`);

/** The policy document of a function's role. */
export function policyOf(template, name: string) {
  const [role] = functionIn(template, name).Properties.Role['Fn::GetAtt'];
  const policies = resourcesOf(template, 'AWS::IAM::Policy');
  return policies.find(({ Properties }) => Properties.Roles[0].Ref === role).Properties.PolicyDocument;
}

/** A cloud assembly under `parent`: the built one after `edit`, and with no pauses between retries. */
export function editedAssembly(parent: string, edit: (template) => void): string {
  const template = builtTemplate();
  for (const { Metadata } of resourcesOf(template, 'AWS::Lambda::Function')) {
    Metadata['aws:asset:path'] = resolve('dist/stack', Metadata['aws:asset:path']);
  }
  edit(template);
  const folder = mkdtempSync(join(parent, 'assembly-'));
  const text = JSON.stringify(template).replaceAll('IntervalSeconds\\":1', 'IntervalSeconds\\":0');
  writeFileSync(join(folder, 'Davit.template.json'), text);
  return folder;
}
