// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Fn::Sub has the same syntax.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { assetsBeside, chooseStacks, stacksIn } from '../../cli/preview/assembly.ts';
import { contentsOf } from '../../cli/preview/declared.ts';
import { isNestedIn } from '../../cli/preview/deployed.ts';
import { deployedValues } from '../../cli/preview/deployed-values.ts';
import { LateValues, withValues } from '../../cli/preview/late-values.ts';
import { readTemplate } from '../../cli/preview/template.ts';
import { createProgram } from '../../cli/program.ts';
import { temporaryFolder } from '../support/davit.ts';

const folder = temporaryFolder();

function write(path: string, content: string | object): string {
  const file = join(folder, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  return file;
}

describe('a cloud assembly', () => {
  const stack = (properties = {}, displayName?: string) => ({
    type: 'aws:cloudformation:stack',
    properties,
    displayName,
  });
  const stage = { type: 'cdk:cloud-assembly', properties: { directoryName: 'assembly-Prod' } };
  write('app/cdk.out/manifest.json', { artifacts: { Shop: stack(), Prod: stage, Tree: { type: 'cdk:tree' } } });
  write('app/cdk.out/assembly-Prod/manifest.json', {
    artifacts: { ProdDb1: stack({ stackName: 'Prod-Db' }, 'Prod/Db') },
  });
  const all = () => stacksIn(join(folder, 'app/cdk.out'));

  it.each(['Prod-Db', 'Prod/Db', 'arn:aws:cloudformation:eu-west-1:1:stack/Prod-Db/1'])(
    "has a stage's stack %s",
    (name) => {
      expect(chooseStacks(all(), name, 'cdk.out')).toMatchObject([{ name: 'Prod-Db' }]);
    },
  );

  it('lists its stacks when asked for another', () => {
    expect(() => chooseStacks(all(), 'Shp', 'cdk.out')).toThrow('has no stack "Shp". Its stacks are Shop, Prod-Db.');
  });

  it.each([
    ['app', /It holds cdk\.out\. Try --app .*app\/cdk\.out/],
    ['absent', /there is no such folder/],
    ['app/cdk.out/manifest.json', /is a file/],
  ])('is not %s', (path, message) => {
    expect(() => stacksIn(join(folder, path))).toThrow(message);
  });
});

describe('a template', () => {
  const preamble = `
Parameters: { Size: { Type: Number }, Stage: { Type: String, Default: dev }, Zones: { Type: CommaDelimitedList } }
Mappings: { Hosts: { dev: { name: dev.example.com } } }
Conditions: { IsProd: !Equals [!Ref Stage, prod], IsDev: !Not [!Condition IsProd], IsLarge: !Equals [!Ref Size, 9] }
Resources:
  Inner: { Type: AWS::CloudFormation::Stack, Properties: { TemplateURL: inner.yaml, Parameters: { In: !Ref Size } } }
`;
  write(
    'inner.yaml',
    'Parameters: { In: { Type: String } }\nResources: {}\nOutputs: { Out: { Value: !Sub "x-${In}" } }',
  );

  function declaredBy(fields: string) {
    const templateFile = write('template.yaml', `${preamble}  App: { Type: Custom::DavitResource, ${fields} }\n`);
    const values = new LateValues(new Map([['Zones', 'a, b']]));
    const root = { name: 'Shop', aliases: [], templateFile };
    const deployed = { resources: [], warnings: [] };
    const { declared } = contentsOf({
      root,
      deployed,
      values,
      assets: assetsBeside(templateFile),
      defaulted: new Set(),
    });
    const named = (marker: string) =>
      values.within(marker).flatMap((late) => (late.marker === marker ? `<${late.name}>` : []))[0];
    return declared.map(({ properties, unchecked }) => unchecked ?? withValues(properties, named).Value);
  }

  it.each([
    ['[1, true]', ['1', 'true']],
    ['!Sub "${AWS::StackName}-${Size}-${!Kept}"', 'Shop-<Size>-${Kept}'],
    ['!Join ["+", !Ref Zones]', 'a+b'],
    ['!Select [1, !Split ["/", a/b]]', 'b'],
    ['!GetAtt Queue.Arn', '<Queue.Arn>'],
    ['!ImportValue Shared', '<Shared>'],
    ['"{{resolve:ssm:/a}}"', '<{{resolve:ssm:/a}}>'],
    ['!FindInMap [Hosts, !Ref Stage, name]', 'dev.example.com'],
    ['[!If [IsDev, yes, no], !If [IsProd, yes, !Ref AWS::NoValue]]', ['yes']],
    ['!GetAtt Inner.Outputs.Out', 'x-<Size>'],
    ['!Base64 { Ref: Size }', '<Fn::Base64 {"Ref":"Size"}>'],
  ])('gives %s its value, or a marker', (expression, value) => {
    expect(declaredBy(`Properties: { Value: ${expression} }`)).toEqual([value]);
  });

  it('leaves out a resource whose condition is false, and does not guess one that is unknown', () => {
    expect(declaredBy('Condition: IsProd')).toEqual([]);
    expect(declaredBy('Condition: IsLarge')).toEqual(['Only the deployment can decide the condition IsLarge.']);
  });

  it.each([
    ['kind: ConfigMap', /is no CloudFormation template/],
    ['Resources: [', /bad\.yaml:\d+:\d+: /],
    ['Resources: { "Fn::ForEach::Apps": [] }', /only CloudFormation can expand/],
  ])('is not %s', (text, message) => {
    expect(() => readTemplate(write('bad.yaml', text))).toThrow(message);
  });
});

it.each([
  ['Shop-Inner-1A2B3C4D5E6F7', 'Inner', true],
  ['Shop-Inner-1A2B3C4D5E6F7', 'Inner2', false],
  ['Shop-Inner-1A2B3C4D5E6F7-Deep-1A2B3C4D5E6F', undefined, true],
  [`Shop-${'L'.repeat(109)}-1A2B3C4D5E6F7`, 'L'.repeat(200), true],
  ['Shop-eu-Inner-1A2B3C4D5E6F7', undefined, false],
  ['Shop-staging', undefined, false],
])('tells whether %s is nested in Shop as %s', (name, logicalId, nested) => {
  expect(isNestedIn(name, 'Shop', logicalId)).toBe(nested);
});

describe('a deployed value', () => {
  const marker = new LateValues(new Map()).valueFor('Shop', { name: 'Value' });
  const object = (name: string, key: string) =>
    JSON.stringify({ kind: 'ConfigMap', metadata: { name }, data: { key } });

  it.each([
    ['inside a text', { url: `http://${marker}/a` }, { url: 'http://host/a' }, ['host']],
    ['under a key in another case', { MinSize: Number(marker) }, { minSize: 2 }, ['2']],
    ['as a list', { tags: marker }, { tags: ['a', 'b'] }, [['a', 'b']]],
    [
      'in the object of the same name',
      { manifest: object('b', marker) },
      { manifest: `${object('a', 'x')}\n${object('b', 'y')}` },
      ['y'],
    ],
    ['nowhere if the text around it differs', { url: `http://${marker}/a` }, { url: 'http://host/b' }, []],
    ['nowhere in another object', { manifest: object('b', marker) }, { manifest: object('a', 'x') }, []],
    ['nowhere if it is masked', { token: marker }, { token: '(sensitive)' }, []],
  ])('is found %s', (_where, declared, stored, values) => {
    expect(deployedValues({ properties: declared }, { properties: stored })).toEqual(
      values.map((value) => [marker, value]),
    );
  });
});

it.each([
  ['plan', "missing required argument 'name'"],
  ['plan Shop --app cdk.out', 'name the stack with --stack'],
  ['plan shop --stack Shop', '--stack needs --app or --template'],
  ['plan --app cdk.out --adopt', 'cannot be used with'],
  ['plan --app cdk.out --template a.json', 'cannot be used with'],
  ['plan --template a.json', '--template needs --stack'],
])('refuses "davit %s"', async (line, message) => {
  await expect(createProgram(false).parseAsync(line.split(' '), { from: 'user' })).rejects.toThrow(message);
});
