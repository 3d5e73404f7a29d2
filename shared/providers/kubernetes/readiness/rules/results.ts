import { clip } from '../../../../model/errors.ts';
import type { Json, JsonObject } from '../../../../model/json.ts';
import type { Readiness } from '../../../../model/remote-object.ts';
import { fitToShow } from '../../api/status.ts';
import { numberAt, textAt } from './status.ts';

export const ready: Readiness = { state: 'ready' };

type Part = string | undefined;

export const waiting = (...parts: Part[]): Readiness => ({ state: 'waiting', reason: chain(...parts) });
export const failed = (...parts: Part[]): Readiness => ({ state: 'failed', reason: chain(...parts) });

/** A statement, then its cause, then the cause of that. */
export const chain = (...parts: Part[]): string => parts.filter(Boolean).join(': ');

export function notObserved(object: JsonObject): Readiness {
  return waiting(
    `its controller has not reported on generation ${numberAt(object, 'metadata', 'generation') ?? 1} yet`,
  );
}

const longestQuote = 400;

/** A name or a value from a status, which may hold text of any length. */
export const shown = (text = ''): string => clip(fitToShow(text), 200);

/** The reason and message of a condition, a container's state or an event, fit to go inside a sentence. */
export function quote(source: Json | undefined): string {
  const parts = ['reason', 'message'].map((key) => fitToShow(textAt(source, key)?.trim() ?? '').replace(/[.\s]+$/, ''));
  const text = chain(...new Set(parts));
  return text.length > longestQuote ? `${text.slice(0, longestQuote).replace(/\p{Cs}$/u, '')}…` : text;
}
