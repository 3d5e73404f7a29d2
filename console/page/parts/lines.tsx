import { useMemo, useState } from 'react';
import type { DiffLine } from '../../../shared/display/line-diff.ts';
import { printable } from '../../../shared/display/printable.ts';
import { yamlLines } from '../../../shared/display/yaml.ts';
import type { Json } from '../../../shared/model/json.ts';

const signs = { added: '+ ', removed: '- ', unchanged: '  ', hidden: '  ' };

/** A CRD has thousands of lines, which would bury the next object. */
const firstLines = 200;

/** Lines of code. In a diff, each has a sign as well as a colour. */
export function Lines({ lines, isDiff = true }: { lines: DiffLine[]; isDiff?: boolean }) {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? lines : lines.slice(0, firstLines);
  return (
    <>
      <pre className={isDiff ? 'lines diff' : 'lines'}>
        {shown.map(({ kind, text }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a line has no identity but its place.
          <span key={index} className={kind}>
            {(isDiff ? signs[kind] : '') + printable(text) || '\n'}
          </span>
        ))}
      </pre>
      {shown.length < lines.length && (
        <button type="button" className="more" onClick={() => setWhole(true)}>
          Show all {lines.length} lines
        </button>
      )}
    </>
  );
}

export function Yaml({ value, isNew = false }: { value: Json; isNew?: boolean }) {
  const lines = useMemo(
    () => yamlLines(value).map((text): DiffLine => ({ kind: isNew ? 'added' : 'unchanged', text })),
    [value, isNew],
  );
  return <Lines lines={lines} isDiff={isNew} />;
}
