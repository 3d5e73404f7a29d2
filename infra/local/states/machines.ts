import * as z from 'zod';
import { denial, type Iam } from '../iam.ts';
import type { Functions } from '../lambda/functions.ts';
import { InvocationError } from '../lambda/invocation.ts';
import { ignored, type Template } from '../template/template.ts';
import { type Definition, definitionSchema } from './definition.ts';
import type { Tasks } from './run.ts';

export interface Machine {
  definition: Definition;
  isExpress: boolean;
  invoke: Tasks['invoke'];
}

const machineSchema = z.strictObject({
  DefinitionString: z
    .string()
    .transform((text) => JSON.parse(text))
    .pipe(definitionSchema),
  RoleArn: z.string(),
  StateMachineType: z.literal('EXPRESS').optional(),
  LoggingConfiguration: ignored,
  Tags: ignored,
});

const taskError = (name: string, cause: string) => Object.assign(new Error(cause), { name });

/** The template's state machines by ARN, each invoking functions as its own role. */
export function loadMachines(
  template: Template,
  iam: Iam,
  functions: Functions,
  log: (line: string) => void,
): Map<string, Machine> {
  const resources = template.resources('AWS::StepFunctions::StateMachine', machineSchema);
  return new Map(
    resources.map(({ id, arn, properties }) => {
      const role = iam.assume(properties.RoleArn, 'states.amazonaws.com', id);
      const invoke: Machine['invoke'] = async (functionArn, payload) => {
        const access = { action: 'lambda:InvokeFunction', resource: functionArn };
        if (!role.may(access)) {
          log(denial(role, access));
          throw taskError('Lambda.AWSLambdaException', denial(role, access));
        }
        try {
          return await functions.invoke(functionArn, payload);
        } catch (error) {
          throw error instanceof InvocationError ? taskError(error.name, JSON.stringify(error.fault)) : error;
        }
      };
      return [
        arn,
        { definition: properties.DefinitionString, isExpress: properties.StateMachineType === 'EXPRESS', invoke },
      ];
    }),
  );
}
