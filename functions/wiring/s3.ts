import type { Readable } from 'node:stream';
import { DavitError } from '../../shared/model/errors.ts';
import { limits } from '../../shared/model/limits.ts';
import { clientSettings } from './services.ts';

/** The content at `s3://bucket/key`. `property` says in an error where the URI came from. */
export async function readS3(uri: string, property: string, abortSignal: AbortSignal): Promise<Uint8Array> {
  const [Bucket, Key] = uri.slice('s3://'.length).split(/\/(.*)/s);
  const { GetObjectCommand, S3Client } = await import('@aws-sdk/client-s3');
  const client = new S3Client({ ...clientSettings, followRegionRedirects: true });
  try {
    const { Body, ContentLength = 0 } = await client.send(new GetObjectCommand({ Bucket, Key }), { abortSignal });
    if (ContentLength <= limits.unpackedBytes) return (await Body?.transformToByteArray()) ?? Buffer.of();
    (Body as Readable).destroy();
    const limit = `${limits.unpackedBytes / 2 ** 20} MiB`;
    throw new DavitError('ServiceLimitExceeded', `${uri}: is larger than ${limit}. Split it into several resources.`);
  } catch (error) {
    if (error instanceof DavitError) throw error;
    const { name, $metadata } = error as Error & { $metadata?: { httpStatusCode?: number } };
    const code = { 403: 'AccessDenied' as const, 404: 'NotFound' as const }[$metadata?.httpStatusCode ?? 0];
    const advice = "Check that it exists, and that its bucket is among Davit's manifestBuckets.";
    throw new DavitError(code ?? 'NetworkFailure', `${property}: ${uri} cannot be read (${name}). ${advice}`);
  } finally {
    client.destroy();
  }
}
