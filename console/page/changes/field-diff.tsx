import { useMemo } from 'react';
import { fieldName } from '../../../shared/display/kubectl-names.ts';
import { type DiffLine, diffLines } from '../../../shared/display/line-diff.ts';
import { printable } from '../../../shared/display/printable.ts';
import { yamlLines } from '../../../shared/display/yaml.ts';
import type { Json } from '../../../shared/model/json.ts';
import type { FieldChange } from '../../../shared/model/operation.ts';
import { Lines } from '../parts/lines.tsx';

const isOneLine = (value: Json | undefined) => value === undefined || yamlLines(value).length === 1;

/** Values of one line are written as YAML, which tells "1" from 1. Both sides show even if masks make them look alike. */
function linesOf({ before, after }: FieldChange): DiffLine[] {
  if (!isOneLine(before) || !isOneLine(after)) return diffLines(before, after);
  const side = (kind: DiffLine['kind'], value: Json | undefined) =>
    value === undefined ? [] : yamlLines(value).map((text) => ({ kind, text }));
  return [...side('removed', before), ...side('added', after)];
}

export function FieldDiff({ field, forces = false }: { field: FieldChange; forces?: boolean }) {
  const { path, manager, withheld } = field;
  const lines = useMemo(() => linesOf(field), [field]);
  return (
    <div className="field">
      <p>
        <code>{fieldName(path)}</code>
        {manager && <span className="tag warning">changed by {printable(manager)}</span>}
        {forces && <span className="tag bad">forces replacement</span>}
        {withheld && <span className="tag quiet">{withheld}, value withheld</span>}
      </p>
      {lines.length > 0 && <Lines lines={lines} />}
    </div>
  );
}
