// One resource, as `davit get` shows it.

import { printable } from '../../shared/display/printable.ts';
import { count, someOf } from '../../shared/model/errors.ts';
import type { Health } from '../../shared/model/health.ts';
import { type JsonObject, stringifyJson } from '../../shared/model/json.ts';
import type { LastError, Resource, ResourceObject, Suspension } from '../../shared/model/resource.ts';
import type { Palette } from '../terminal/output.ts';
import { renderMemberList } from './group/member-list.ts';
import { paintState, renderFacts, time } from './listing.ts';
import { describeChart, describeDrift, describeStatus } from './resources.ts';

const outputWidth = 120;

function describeHealth({ state, reason, checkedAt }: Health): string {
  return checkedAt ? `${state}, at ${time(checkedAt)}${reason ? `\n${reason}` : ''}` : `${state}, not checked yet`;
}

export function describeSuspension({ by, reason, since, until }: Suspension): string {
  return `by ${by} since ${time(since)}${until ? `, until ${time(until)}` : ''}${reason ? `: ${reason}` : ''}`;
}

function describeLastError({ action, at, operation, code, message }: LastError): string {
  return `${code} in the ${action} at ${time(at)} (${operation})\n${message}`;
}

/** Renders outputs without the UID, which few readers want. --json has it. */
function renderOutputs({ uid: _uid, ...outputs }: JsonObject, palette: Palette): string[] {
  return Object.entries(outputs).map(([key, value]) => {
    const line = `${key}: ${stringifyJson(value)}`;
    return palette.dim(printable(line.length > outputWidth ? `${line.slice(0, outputWidth)}...` : line));
  });
}

function renderObject(object: ResourceObject, resource: Resource, palette: Palette): string[] {
  const { id, holder, health, keptBecause, outputs } = object;
  // A target that cannot be read gives every object the same reason, which the resource's health has said already.
  const reason = health.reason && health.reason !== resource.health.reason ? `: ${health.reason}` : '';
  const unhealthy = health.state !== 'healthy' && health.checkedAt !== null;
  const details = [
    ...(unhealthy ? [paintState(printable(health.state + reason), palette)] : []),
    ...(keptBecause ? [palette.cyan(printable(`Stays after a delete. ${keptBecause}`))] : []),
    ...renderOutputs(outputs, palette),
  ];
  const heading = holder && holder !== resource.name ? `${id} (held by ${holder})` : id;
  return [`  ${printable(heading)}`, ...details.map((line) => `    ${line}`)];
}

/** --delete-adopted overrides only the default. It removes nothing that `deletionPolicy: retain` keeps. */
function renderAdoptedNote({ name, objects, options }: Resource): string[] {
  const adopted = objects.filter(({ origin, keptBecause }) => origin === 'adopted' && keptBecause);
  if (adopted.length === 0 || options.deletionPolicy === 'retain') return [];
  const advice = `To delete adopted objects too, use "davit delete ${name} --delete-adopted".`;
  return ['', printable(`A delete would leave ${count(adopted.length, 'adopted object')} running. ${advice}`)];
}

export function renderResource(resource: Resource, palette: Palette): string[] {
  const { chart, drift, stack, suspended, lastError, options } = resource;
  const waits = resource.waitingOn.map(({ id, reason }) => `${id}: ${reason}`);
  const facts = renderFacts(
    [
      ['Name', resource.name],
      ['Type', resource.type],
      ['Group', resource.group],
      ['Chart', chart && describeChart(chart) + (chart.appVersion ? ` (app version ${chart.appVersion})` : '')],
      ['Connection', resource.connection],
      ['Stack', stack && `${stack.id} (${stack.logicalId})`],
      ['Status', describeStatus(resource)],
      ['Waiting on', someOf(waits, 10, '\n')],
      ['Last error', lastError && describeLastError(lastError)],
      ['Health', describeHealth(resource.health)],
      ['Suspended', suspended && describeSuspension(suspended)],
      ['Revision', String(resource.revision ?? '-')],
      ['Updated', time(resource.updatedAt)],
      ['Operation', resource.operation ?? '-'],
      [
        'Drift',
        drift
          ? `${describeDrift(drift, resource.type)}, at ${time(drift.checkedAt)} (${drift.operation})`
          : 'not checked',
      ],
      ['Options', Object.keys(options).length > 0 ? stringifyJson(options) : 'none'],
    ],
    palette,
  );
  if (resource.members) {
    const heading = palette.bold(`Members (${resource.objectCount})`);
    return [...facts, '', heading, ...renderMemberList(resource.name, resource.members, palette)];
  }
  return [
    ...facts,
    '',
    palette.bold(`Objects (${resource.objectCount})`),
    ...resource.objects.flatMap((object) => renderObject(object, resource, palette)),
    ...renderAdoptedNote(resource),
  ];
}
