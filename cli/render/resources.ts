import { count } from '../../shared/model/errors.ts';
import { type JsonObject, stringifyJson } from '../../shared/model/json.ts';
import type { Operation } from '../../shared/model/operation.ts';
import type { Drift, Resource, ResourceSummary } from '../../shared/model/resource.ts';
import { type Palette, printable } from '../terminal/output.ts';
import { renderTable } from './format.ts';
import { describeCounts } from './outcome.ts';

export type HistoryItem = Omit<Operation, 'changes'>;

const outputWidth = 120;

function time(iso: string): string {
  return iso.replace(/\.\d+Z$/, 'Z');
}

function describeDrift(drift: Drift | null): string {
  if (!drift) return '-';
  return drift.objects === 0 ? 'none' : count(drift.objects, 'object');
}

function paintStatus(status: string, palette: Palette): string {
  if (status === 'failed') return palette.red(status);
  return ['ready', 'applied', 'succeeded'].includes(status) ? palette.green(status) : palette.yellow(status);
}

function renderListing(header: string[], rows: string[][], palette: Palette): string[] {
  return renderTable([header, ...rows], (cell, row, column) => {
    if (row === 0) return palette.bold(cell);
    return header[column] === 'STATUS' ? paintStatus(cell, palette) : cell;
  });
}

export function renderResources(resources: ResourceSummary[], palette: Palette): string[] {
  const rows = resources.map(({ name, type, connection, status, objectCount, drift, updatedAt }) => {
    return [name, type, connection, status, String(objectCount), describeDrift(drift), time(updatedAt)];
  });
  return renderListing(['NAME', 'TYPE', 'CONNECTION', 'STATUS', 'OBJECTS', 'DRIFT', 'UPDATED'], rows, palette);
}

export function renderHistory(operations: HistoryItem[], palette: Palette): string[] {
  const rows = operations.map((operation) => {
    const { id, action, status, createdAt, finishedAt, error } = operation;
    const took = finishedAt ? `${((Date.parse(finishedAt) - Date.parse(createdAt)) / 1000).toFixed(1)}s` : '-';
    return [id, action, status, time(createdAt), took, error?.code ?? describeCounts(operation)];
  });
  return renderListing(['OPERATION', 'ACTION', 'STATUS', 'STARTED', 'TOOK', 'RESULT'], rows, palette);
}

/** Renders outputs without the UID, which few readers want. --json has it. */
function renderOutputs({ uid: _uid, ...outputs }: JsonObject, palette: Palette): string[] {
  return Object.entries(outputs).map(([key, value]) => {
    const line = `${key}: ${stringifyJson(value)}`;
    return palette.dim(`    ${printable(line.length > outputWidth ? `${line.slice(0, outputWidth)}...` : line)}`);
  });
}

export function renderResource(resource: Resource, palette: Palette): string[] {
  const { name, drift, objects, stack } = resource;
  const facts = [
    ['Name', name],
    ['Type', resource.type],
    ['Connection', resource.connection],
    ...(stack ? [['Stack', `${stack.id} (${stack.logicalId})`]] : []),
    ['Status', resource.status],
    ['Updated', time(resource.updatedAt)],
    ['Operation', resource.operation ?? '-'],
    ['Drift', drift ? `${describeDrift(drift)}, at ${time(drift.checkedAt)} (${drift.operation})` : 'not checked'],
    ['Options', Object.keys(resource.options).length > 0 ? stringifyJson(resource.options) : 'none'],
  ];
  return [
    ...renderTable(facts, (cell, row, column) => {
      if (column === 0) return palette.bold(cell);
      return facts[row]?.[0] === 'Status' ? paintStatus(cell, palette) : cell;
    }),
    '',
    palette.bold(`Objects (${resource.objectCount})`),
    ...objects.flatMap(({ id, holder, outputs }) => [
      `  ${printable(holder && holder !== name ? `${id} (held by ${holder})` : id)}`,
      ...renderOutputs(outputs, palette),
    ]),
  ];
}
