import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Parser } from 'tar';

export const chartYaml = 'apiVersion: v2\nname: shop\nversion: 1.2.3\n';

/** A new folder under `parent` with these files, written in the order given. */
export function folderWith(parent: string, files: Record<string, string | Buffer>): string {
  const folder = mkdtempSync(join(parent, 'files-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** The texts in a release's `archive`, by their paths in the chart. */
export function filesInArchive(archive: string): Record<string, string> {
  const files = {};
  const onReadEntry = (entry) => {
    const path = entry.path.replace(/^[^/]+\//, '');
    files[path] = '';
    entry.on('data', (chunk) => (files[path] += chunk));
  };
  new Parser({ onReadEntry, strict: true }).end(gunzipSync(Buffer.from(archive, 'base64')));
  return files;
}
