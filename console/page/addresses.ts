// Every view has an address, and keeps its filters and selections there.
import { useSearchParams } from 'wouter';

/** A colon is left as it is, so that a member's address reads as its name does. */
const segment = (text: string) => encodeURIComponent(text).replaceAll('%3A', ':');

export function resourceAddress(name: string, tab = '', query?: Record<string, string>): string {
  return `/resources/${segment(name)}${tab && `/${tab}`}${query ? `?${new URLSearchParams(query)}` : ''}`;
}

export const operationAddress = (id: string): string => `/operations/${segment(id)}`;

/** One query parameter. With `replace`, as for typing, the back button skips the steps in between. */
export function useParameter(name: string, replace = false): [string, (value: string) => void] {
  const [parameters, setParameters] = useSearchParams();
  function set(value: string): void {
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParameters(next, { replace });
  }
  return [parameters.get(name) ?? '', set];
}
