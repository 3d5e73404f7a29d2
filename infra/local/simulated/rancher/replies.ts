import type { Call, Reply } from '../simulation.ts';
import type { RancherState, Values } from './state.ts';

/** Ends a request with one of Rancher's errors, from wherever it is noticed. */
export class Refused extends Error {
  readonly reply: Reply;

  constructor(status: number, code: string, message: string, fieldName?: string) {
    super(message);
    this.reply = { status, body: { baseType: 'error', code, fieldName, message, status, type: 'error' } };
  }
}

export const notAllowed = (message = 'Method not supported') => new Refused(405, 'MethodNotAllow', message);

/** One page. Only `name` is a filter here; like any that Rancher does not know, others are ignored. */
export function collection(state: RancherState, { url }: Call, resourceType: string, all: Values[]): Reply {
  const name = url.searchParams.get('name');
  const items = all
    .filter((item) => name === null || item.name === name)
    .sort((a, b) => String(a.id).localeCompare(String(b.id)));
  const asked = Number(url.searchParams.get('limit'));
  const limit = asked > 0 ? Math.min(asked, state.pageSize) : state.pageSize;
  const marked = items.findIndex(({ id }) => id === url.searchParams.get('marker'));
  const start = Math.max(marked, 0);

  const following = items[start + limit];
  const next = new URL(url);
  next.searchParams.set('marker', String(following?.id));
  const pagination = {
    limit,
    total: items.length,
    partial: items.length > limit || undefined,
    next: following && next.href,
  };
  return {
    status: 200,
    body: { type: 'collection', resourceType, pagination, data: items.slice(start, start + limit) },
  };
}
