// The properties that point into S3.
import * as z from 'zod';
import { DavitError } from '../model/errors.ts';
import { isObject, type Json } from '../model/json.ts';

export type Download = (uri: string, property: string) => Promise<Uint8Array>;

export const s3Uri = z.string().regex(/^s3:\/\/[a-z\d][a-z\d.-]*\/.+$/, 'must look like s3://bucket/key');

/** A release's properties, with the chart of `ChartS3Uri` as their archive. */
export async function withChart(properties: Json, uri: string, download: Download): Promise<Json> {
  if (!isObject(properties)) return properties;
  const source = Object.keys(properties).find((key) => /^(chart|archive|repository)$/i.test(key));
  if (source) throw new DavitError('InvalidRequest', `Properties.${source}: cannot be given with ChartS3Uri.`);
  const { chartInAsset } = await import('../chart-assets.ts');
  return { ...properties, ...chartInAsset(await download(uri, 'ChartS3Uri'), uri) };
}
