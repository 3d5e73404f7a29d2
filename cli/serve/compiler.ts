import { setFlagsFromString } from 'node:v8';

/**
 * Each function's thread has a copy of the code, and V8 optimises every copy by itself. With Node.js 20's threshold, that
 * takes a third of the server's processor time in a first apply, and ends too late to help it. Later versions have a
 * cheaper tier for such code, and not this flag.
 */
export function optimiseOnlyHotCode(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=1000000');
}
