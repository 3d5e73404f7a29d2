import { Stack } from 'aws-cdk-lib';
import { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { StateGraph } from 'aws-cdk-lib/aws-stepfunctions';
import { type StepName, stepNames } from '../shared/model/progress.ts';
import { createThenPoll } from '../statemachines/create-then-poll.ts';
import { deleteThenWait } from '../statemachines/delete-then-wait.ts';
import { inspect } from '../statemachines/inspect.ts';
import { rollOut } from '../statemachines/roll-out.ts';
import { States, type StepFunctions } from '../statemachines/states.ts';

export const graphsPage = 'docs/architecture.md';

const machines = {
  'create-then-poll': createThenPoll,
  'delete-then-wait': deleteThenWait,
  inspect,
  'roll-out': rollOut,
};

interface Condition {
  And?: Condition[];
  Variable?: string;
  BooleanEquals?: boolean;
  StringEquals?: string;
}

interface State {
  Type: string;
  Next?: string;
  Default?: string;
  Choices?: (Condition & { Next: string })[];
}

/** The page, with each `mermaid` block that starts with a machine's name drawn anew from that machine's definition. */
export function withMachineGraphs(page: string): string {
  return page.replace(/(```mermaid\n%% ([\w-]+)\n)[^`]*/g, (_block, head, name) => `${head}${graphOf(name)}\n`);
}

function definitionOf(name: keyof typeof machines) {
  const stack = new Stack();
  const functions = Object.fromEntries(
    [...stepNames, 'group'].map((step) => [step, LambdaFunction.fromFunctionName(stack, step, step)]),
  );
  const { startState } = machines[name](new States(stack, functions as StepFunctions<StepName | 'group'>));
  return new StateGraph(startState, name).toGraphJson() as { StartAt: string; States: Record<string, State> };
}

function graphOf(machine: keyof typeof machines): string {
  const { StartAt, States: states } = definitionOf(machine);
  const labelled = new Set<string>();
  /** Mermaid needs a node's label and shape only where the node first appears. */
  function node(name: string): string {
    const id = name.replace(/\W/g, '');
    if (labelled.has(name)) return id;
    labelled.add(name);
    const type = states[name]?.Type;
    return id + (type === 'Choice' ? `{${name}}` : type === 'Task' ? `[${name}]` : `([${name}])`);
  }

  const lines = ['flowchart LR', `Start((Start)) --> ${node(StartAt)}`];
  const drawn = new Set<string>();
  function draw(name: string): void {
    if (drawn.has(name)) return;
    drawn.add(name);
    const { Next, Default, Choices = [] } = states[name] as State;
    const edges = [
      ...Choices.map((rule) => ({ to: rule.Next, label: wordsFor(rule) })),
      ...(Default ? [{ to: Default, label: 'otherwise' }] : []),
      ...(Next ? [{ to: Next, label: '' }] : []),
    ];
    for (const { to, label } of edges) lines.push(`${node(name)} ${label && `-- "${label}" `}--> ${node(to)}`);
    for (const { to } of edges) draw(to);
  }
  draw(StartAt);
  return lines.join('\n  ');
}

function wordsFor({ And, Variable = '', BooleanEquals, StringEquals }: Condition): string {
  if (And) return And.map(wordsFor).join(' and ');
  const fact = Variable.split('.').at(-1);
  return StringEquals ?? `${BooleanEquals === false ? 'not ' : ''}${fact}`;
}
