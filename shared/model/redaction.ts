import { jsonEscape } from './json.ts';
import { masked } from './operation.ts';

/** A piece of a secret this long reveals it. Shorter pieces turn up in any sentence. */
const revealingLength = 8;

/** The encodings in which a server's message may repeat a secret. */
export function spellingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const escaped = JSON.stringify(secret).slice(1, -1);
  const inUrl = new URLSearchParams({ '': secret }).toString().slice(1);
  const inGoJson = escaped.replace(/[<>&]/g, jsonEscape);
  // Inside a longer base64 text, a value starts at one of three offsets.
  const shifted = bytes.length < revealingLength ? [] : [1, 2].map((skip) => bytes.subarray(skip).toString('base64'));
  const all = [secret, escaped, inGoJson, inUrl, inUrl.replaceAll('+', '%20'), bytes.toString('base64'), ...shifted];
  return [...new Set(all)].filter(Boolean);
}

/** Masks the secrets in a text, even where the server has truncated one or escaped it in its own way. */
export function redacted(text: string, secrets: string[]): string {
  if (secrets.length === 0) return text;
  const spellings = secrets.flatMap(spellingsOf);
  const hidden = new Uint8Array(text.length);

  // The text and the secrets can each be megabytes long, so only the pieces of the shorter are kept in memory.
  const inText = text.length < spellings.join('').length ? new Set(piecesOf(text)) : undefined;
  const revealing = new Set<string>();
  for (const spelling of spellings) {
    for (const piece of piecesOf(spelling)) if (inText?.has(piece) ?? true) revealing.add(piece);
  }
  for (let at = 0; revealing.size > 0 && at < text.length; at++) {
    if (revealing.has(text.slice(at, at + revealingLength))) hidden.fill(1, at, at + revealingLength);
  }
  // The rest of a masked word is masked too: it may be the end of another secret, too short to recognise.
  for (let at = 1; at < text.length; at++) if (hidden[at - 1] && /\w/.test(text.charAt(at))) hidden[at] = 1;

  const lines = secrets.flatMap((secret) => secret.split('\n').map((line) => line.trim()));
  for (const short of new Set([...spellings, ...lines].filter((each) => each && each.length < revealingLength))) {
    for (let at = text.indexOf(short); at >= 0; at = text.indexOf(short, at + 1)) {
      // A very short value counts only where it stands alone.
      const around = text.charAt(at - 1) + text.charAt(at + short.length);
      if (short.length >= 4 || !/[\p{L}\p{N}]/u.test(around)) hidden.fill(1, at, at + short.length);
    }
  }
  if (!hidden.includes(1)) return text;
  return text
    .split('')
    .map((character, at) => (hidden[at] ? (hidden[at - 1] ? '' : masked) : character))
    .join('');
}

function* piecesOf(text: string): Generator<string> {
  for (let at = 0; at + revealingLength <= text.length; at++) yield text.slice(at, at + revealingLength);
}
