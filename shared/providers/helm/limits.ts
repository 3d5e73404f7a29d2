/** The render function takes a chart in one invocation, which Lambda limits to 6 MB. */
export const maxArchiveBytes = 4 * 1024 * 1024;

/** Helm's own limit on an unpacked chart. */
export const maxUnpackedBytes = 100 * 2 ** 20;
