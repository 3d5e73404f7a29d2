import type { Reply } from '../simulation.ts';

/** One of Scaleway's errors, thrown from wherever it is noticed. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly reply: Reply;

  constructor(status: number, type: string, message: string, members: object) {
    super(message);
    this.reply = { status, body: { ...members, message, type } };
  }
}

export const notFound = (resource: string, id: string): Refusal =>
  new Refusal(404, 'not_found', 'resource is not found', { resource, resource_id: id });

export const transient = (resource: string, id: string, state: string): Refusal =>
  new Refusal(409, 'transient_state', 'resource is in a transient state', {
    resource,
    resource_id: id,
    current_state: state,
  });

export const locked = (resource: string, id: string): Refusal =>
  new Refusal(423, 'locked', 'resource is locked', { resource, resource_id: id });

export const invalid = (...problems: [argument: string, help: string][]): Refusal =>
  new Refusal(400, 'invalid_arguments', 'invalid argument(s)', {
    details: problems.map(([argument_name, help_message]) => ({ argument_name, help_message, reason: 'constraint' })),
  });
