import picocolors from 'picocolors';

export type Palette = ReturnType<typeof picocolors.createColors>;

/** picocolors' own guess looks only at standard output, and colours every CI log. */
export function paletteFor(stream: { isTTY?: boolean }, env = process.env): Palette {
  if (env.NO_COLOR) return picocolors.createColors(false);
  if (env.FORCE_COLOR) return picocolors.createColors(!['0', 'false'].includes(env.FORCE_COLOR));
  return picocolors.createColors(stream.isTTY === true && env.TERM !== 'dumb');
}
