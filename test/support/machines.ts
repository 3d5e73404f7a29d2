import * as z from 'zod';
import { loadTemplate } from '../../infra/local/template/template.ts';

const template = loadTemplate('dist/stack');
const resourcesOf = (type: string) => template.resources(type, z.looseObject({}));

/** The synthesized definition of CreateThenPoll, DeleteThenWait or Inspect. */
export const definitionOf = (flow: string) =>
  JSON.parse(
    resourcesOf('AWS::StepFunctions::StateMachine').find(({ id }) => id.includes(flow)).properties.DefinitionString,
  );

/** The name of the function that a Task state calls. */
export const functionOf = ({ Resource }) =>
  resourcesOf('AWS::Lambda::Function')
    .find(({ arn }) => arn === Resource)
    .properties.Description.replace('Davit ', '');

function holds(rule, input): boolean {
  if (rule.And) return rule.And.every((part) => holds(part, input));
  const value = rule.Variable.split('.')
    .slice(1)
    .reduce((parent, key) => parent[key], input);
  if (value === undefined) throw new Error(`Step Functions would fail, as the input has no ${rule.Variable}.`);
  return 'NumericGreaterThan' in rule
    ? value > rule.NumericGreaterThan
    : value === (rule.BooleanEquals ?? rule.StringEquals);
}

/** The name of the state that follows this one, given what the last step reported. */
export const stateAfter = (state, progress): string | undefined =>
  state.Choices?.find((rule) => holds(rule, progress))?.Next ?? state.Next ?? state.Default;

/** The function that a machine calls next. */
export function stepFor(flow: string, progress): string {
  const { States } = definitionOf(flow);
  return functionOf(States[stateAfter(States['What Is Left?'], { ...progress, waitSeconds: 0 })]);
}
