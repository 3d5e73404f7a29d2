// Controls that keep their value in the address.
import { Search } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { printable } from '../../../shared/display/printable.ts';
import { useParameter } from '../addresses.ts';

/** Whether every word of the search is in one of the texts, in any letter case. */
export function matches(search: string, texts: (string | null | undefined)[]): boolean {
  const whole = texts.join(' ').toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => whole.includes(word));
}

/** Sets the parameter `search`. The key "/" leads to it. */
export function SearchBox({ label }: { label: string }) {
  const [search, setSearch] = useParameter('search', true);
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      if (event.key !== '/' || (event.target as Element).closest('input, select, dialog')) return;
      event.preventDefault();
      input.current?.focus();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  return (
    <label className="search">
      <Search aria-hidden />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
    </label>
  );
}

export function Choice({ label, parameter, values }: { label: string; parameter: string; values: string[] }) {
  const [chosen, choose] = useParameter(parameter);
  return (
    <label className="choice">
      {label}
      <select value={chosen} onChange={({ target }) => choose(target.value)}>
        <option value="">All</option>
        {[...new Set([...values, chosen])]
          .filter(Boolean)
          .sort()
          .map((value) => (
            <option key={value} value={value}>
              {printable(value)}
            </option>
          ))}
      </select>
    </label>
  );
}
