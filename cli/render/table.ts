import { printable } from '../../shared/display/printable.ts';

/** Aligned columns. `paint` colours a cell after it has been measured and made printable. */
export function renderTable(rows: string[][], paint: (cell: string, row: number, column: number) => string): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  return cells.map((row, index) =>
    row
      .map((cell, column) => (cell && paint(cell, index, column)) + ' '.repeat((widths[column] ?? 0) - cell.length))
      .join('  ')
      .trimEnd(),
  );
}
