// The built page, and the headers that keep it from loading or running anything else.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { keyElement } from '../protocol.ts';

export interface Reply {
  status: number;
  type: string;
  body: string | Buffer;
  headers?: Record<string, string>;
}

const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

export const securityHeaders = {
  'content-security-policy': policy.join('; '),
  'x-frame-options': 'DENY',
  'x-content-type-options': 'nosniff',
  // With no-referrer, browsers would send "Origin: null" with the page's own calls.
  'referrer-policy': 'strict-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

const assetTypes = new Map([
  ['/assets/page.js', 'text/javascript'],
  ['/assets/page.css', 'text/css'],
  ['/assets/icon.svg', 'image/svg+xml'],
]);

/** `folder` is where the build put the page. */
export async function asset(folder: string, path: string): Promise<Reply | undefined> {
  const type = assetTypes.get(path);
  return type ? { status: 200, type, body: await readFile(join(folder, path.replace('/assets/', ''))) } : undefined;
}

/** The document for every view's address. It holds no data: the script asks for that. */
export function pageReply(status: number, key?: string): Reply {
  const body = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
${key ? `<meta name="${keyElement}" content="${key}">` : ''}
<title>Davit</title>
<link rel="icon" href="/assets/icon.svg">
<link rel="stylesheet" href="/assets/page.css">
<script type="module" src="/assets/page.js"></script>
<div id="app"></div>
<noscript>The console needs JavaScript.</noscript>
</html>
`;
  return { status, type: 'text/html', body };
}
