import fc from 'fast-check';
import { expect, it } from 'vitest';
import { redacted } from '../../shared/model/redaction.ts';
import { withQuotedSecrets } from '../../shared/providers/kubernetes/api/quoted-secrets.ts';
import { fitToShow } from '../../shared/providers/kubernetes/api/status.ts';

it('masks a value whole, cut short or encoded, and keeps the words around it', () => {
  const secrets = fc.string({ unit: fc.constantFrom(...'abc"\\<&/+ é'), minLength: 12 });
  const property = fc.property(secrets, (secret) => {
    const escaped = JSON.stringify(secret).slice(1, -1);
    const echoes = [
      secret,
      secret.slice(2, 11),
      escaped,
      encodeURIComponent(secret),
      Buffer.from(secret).toString('base64'),
    ];
    for (const echo of echoes) expect(redacted(`refused (${echo}).`, [secret])).toBe('refused ((sensitive)).');
  });
  fc.assert(property, { seed: 6 });
});

it('masks a very short value only where it stands alone', () => {
  expect(redacted('a value "a" is bad', ['a', ''])).toBe('(sensitive) value "(sensitive)" is bad');
});

it("withholds a webhook's words if the old values of the Secret cannot be read", async () => {
  const message = 'admission webhook denied the request: hunter2';
  const refusal = { ok: false, status: 400, body: { message }, warnings: [] };
  const { secrets } = await withQuotedSecrets({ method: 'DELETE' }, refusal, async () => ({ ok: false, status: 403 }));
  expect(fitToShow(message, secrets)).toBe('(sensitive)');
});

it('leaves out a structure that the server echoes, and keeps its verdict', () => {
  const echo = `spec: Invalid value: core.Spec{Env:[]{${'x'.repeat(80)}}}: field is immutable`;
  expect(fitToShow(echo)).toBe('spec: Invalid value: (left out): field is immutable');
});

it('comes to an end on a megabyte of echoed openings', () => {
  expect(fitToShow('Invalid value: []: '.repeat(50_000).concat('{'))).toHaveLength(1001);
});
