import { type Command, declarationSchema } from '../../model/command.ts';
import { DavitError, faultsError, hasCode } from '../../model/errors.ts';
import { readInput, tryInput } from '../../model/input/read-input.ts';
import { isObject, stringifyJson } from '../../model/json.ts';
import { lasting, type Options } from '../../model/options.ts';
import type { Request, ResourceRecord } from '../../store/records.ts';
import { connectionNamed, typeNamed } from '../catalog.ts';
import { safeguardsOf, withSafeguards } from '../safeguards.ts';
import type { Catalog, Services } from '../services.ts';
import { importing } from './import-request.ts';
import { type Resolved, resolved, type Subject, target } from './subject.ts';

export const unknownResource = (name: string): DavitError =>
  new DavitError('NotFound', `There is no resource called ${name}. See davit list.`);

export const digestOfCommand = ({ store }: Services, command: Command): Promise<string> =>
  store.keyring.digest(stringifyJson(command));

/** Stands in where an operation has nothing to carry out, or nothing yet. */
export const noRequest: Request = { type: '', connection: '', options: {}, goal: { kind: 'remove', retain: true } };

export function checkOutsideStack(resource: ResourceRecord | undefined): void {
  if (!resource?.stack) return;
  const { id, logicalId } = resource.stack;
  throw new DavitError(
    'ResourceConflict',
    `${resource.name} is ${logicalId} in the CloudFormation stack ${id}. Change it there, or set force (--force).`,
  );
}

const overlay = (base: Options, top: Options = {}): Options => ({
  ...base,
  ...top,
  timeouts: (base.timeouts ?? top.timeouts) && { ...base.timeouts, ...top.timeouts },
});

/** Checks a command, fills in what it leaves to the stored resource, and stores its content. */
export async function resolve(services: Services & Catalog, subject: Subject, command: Command): Promise<Resolved> {
  const { name, existing } = subject;
  if (command.kind === 'declare') return declare(services, subject, command.body, command.keepOptions);
  if (command.kind === 'import') return importing(services, subject, command.body);
  if (command.kind === 'refresh') return again(services, subject, {});

  const goal = { kind: 'remove' as const, retain: command.retain };
  if (!existing) {
    const moot = `There is no resource called ${name}, so there is nothing to delete.`;
    return { request: noRequest, timeoutSeconds: 0, moot };
  }
  const type = typeNamed(services, existing.type);
  if (!command.retain) connectionNamed(services, existing.connection, type, name);
  return resolved(subject, type, existing.connection, overlay(existing.options, command.options), goal);
}

async function declare(services: Services & Catalog, subject: Subject, body: unknown, keep: boolean) {
  const input = tryInput(declarationSchema, body ?? {});
  if ('faults' in input) throw faultsError([...input.faults, ...propertyFaults(services, body)]);
  const { properties, options } = input.value;
  if (properties === undefined && input.value.type === undefined) {
    if (subject.existing) target(services, subject, input.value);
    const stored = again(services, subject, options);
    const hasty = options?.wait === undefined && stored.request.options.wait === false;
    return hasty
      ? { ...stored, warning: 'Readiness is not checked, as the resource is stored with wait: false.' }
      : stored;
  }

  const [type, connection] = target(services, subject, input.value);
  const { blobs } = services.store;
  // The very command that the stored revision came from has been read before, and need not be stored twice.
  const same = subject.existing?.source === subject.digest ? subject.existing.revision : undefined;
  const revision = same ? await blobs.get(same) : { properties: readInput(type.schema, properties, 'properties') };
  const kept = keep ? lasting(withSafeguards(subject.existing?.options ?? {}, safeguardsOf(subject.existing))) : {};
  const goal = {
    kind: 'declare' as const,
    revision: same ?? (await blobs.put(subject.operation, revision)),
    source: subject.digest,
  };
  return resolved(subject, type, connection, overlay(overlay(kept, type.options(revision.properties)), options), goal);
}

/** The faults of the properties of a body that has others too, so that all are reported together. */
function propertyFaults(catalog: Catalog, body: unknown): string[] {
  if (!isObject(body)) return [];
  const { type = body.Type, properties = body.Properties } = body;
  if (typeof type !== 'string' || type.length > 128 || properties === undefined) return [];
  try {
    const input = tryInput(typeNamed(catalog, type).schema, properties, 'properties');
    return 'faults' in input ? input.faults : [];
  } catch (error) {
    if (hasCode(error, 'InvalidRequest')) return [error.message];
    throw error;
  }
}

function again(catalog: Catalog, subject: Subject, options: Options | undefined): Resolved {
  const { existing } = subject;
  if (!existing?.revision) throw unknownResource(subject.name);
  const [type, connection] = target(catalog, subject, {});
  const goal = { kind: 'declare' as const, revision: existing.revision, source: existing.source };
  return resolved(subject, type, connection, overlay(existing.options, options), goal);
}
