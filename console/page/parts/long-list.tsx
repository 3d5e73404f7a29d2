// Lists and tables that render only the rows near the screen, so that thousands of rows cost no more than fifty.
import { useWindowVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';

interface Rows<Item> {
  label: string;
  items: Item[];
  keyOf(item: Item): string;
  /** The key of an item to bring into sight at first. */
  startAt?: string;
  children(item: Item): ReactNode;
}

/** A list up to this long is rendered whole, so that the browser's own search finds everything in it. */
const shortList = 100;

function useRows<Item, Container extends HTMLElement>({ items, keyOf, startAt }: Rows<Item>, estimate: number) {
  const container = useRef<Container>(null);
  const [scrollMargin, setScrollMargin] = useState(0);
  useLayoutEffect(() => setScrollMargin(Math.round((container.current?.getBoundingClientRect().top ?? 0) + scrollY)));
  const virtualizer = useWindowVirtualizer({
    count: items.length,
    getItemKey: (index) => keyOf(items[index] as Item),
    estimateSize: () => estimate,
    overscan: items.length <= shortList ? shortList : 12,
    scrollMargin,
    useFlushSync: false,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: later choices are made in sight, and must not scroll.
  useEffect(() => {
    const index = items.findIndex((item) => keyOf(item) === startAt);
    if (index > 0) virtualizer.scrollToIndex(index, { align: 'start' });
  }, []);
  const rendered = virtualizer.getVirtualItems();
  return {
    container,
    rows: rendered.map(({ key, index }) => ({
      key,
      index,
      item: items[index] as Item,
      measured: { ref: virtualizer.measureElement, 'data-index': index },
    })),
    above: (rendered[0]?.start ?? scrollMargin) - scrollMargin,
    below: virtualizer.getTotalSize() - ((rendered.at(-1)?.end ?? scrollMargin) - scrollMargin),
  };
}

export function LongList<Item>(props: Rows<Item>) {
  const { container, rows, above, below } = useRows<Item, HTMLUListElement>(props, 80);
  return (
    <ul ref={container} aria-label={props.label} className="cards" style={{ paddingTop: above, paddingBottom: below }}>
      {rows.map(({ key, index, item, measured }) => (
        <li key={key} {...measured} aria-setsize={props.items.length} aria-posinset={index + 1}>
          {props.children(item)}
        </li>
      ))}
    </ul>
  );
}

interface TableProps<Item> extends Rows<Item> {
  /** Each column's heading, and its class, which sets its width. */
  columns: [heading: string, className?: string][];
}

/** `children` gives one or more `tr` for an item. */
export function LongTable<Item>(props: TableProps<Item>) {
  const { container, rows, above, below } = useRows<Item, HTMLDivElement>(props, 48);
  const spacer = (height: number) =>
    height > 0 && (
      <tbody aria-hidden>
        <tr style={{ height }} />
      </tbody>
    );
  return (
    <div ref={container} className="panel">
      <table aria-label={props.label}>
        <thead>
          <tr>
            {props.columns.map(([heading, className]) => (
              <th key={heading} scope="col" className={className}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        {spacer(above)}
        {rows.map(({ key, item, measured }) => (
          <tbody key={key} {...measured}>
            {props.children(item)}
          </tbody>
        ))}
        {spacer(below)}
      </table>
    </div>
  );
}
