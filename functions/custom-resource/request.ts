import * as z from 'zod';
import { resourceName } from '../../shared/custom-resource/name.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { isObject, type JsonObject } from '../../shared/model/json.ts';
import { type ReturnAddress, signatureTime } from '../../shared/model/stack.ts';

const isAnswerable = (text: string) => {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return (
    url?.protocol === 'https:' || (url?.protocol === 'http:' && /^(127\.0\.0\.1|localhost|\[::1\])$/.test(url.hostname))
  );
};

const envelopeSchema = z.object({
  RequestType: z.string(),
  ResourceType: z.string().optional(),
  ResponseURL: z.string().refine(isAnswerable),
  StackId: z.string().min(1).max(512),
  RequestId: z.string().min(1).max(256),
  LogicalResourceId: z.string().min(1).max(255),
  PhysicalResourceId: z.string().max(1024).nullish(),
  ResourceProperties: z.unknown().optional(),
  OldResourceProperties: z.unknown().optional(),
});

export interface StackRequest {
  type: string;
  isConnection: boolean;
  /** The resource's name. */
  name: string;
  to: ReturnAddress;
  properties: JsonObject;
  oldProperties: unknown;
}

/** Reads CloudFormation's request. It throws only if the fields that are needed for a response are missing or wrong. */
export function readRequest(event: unknown): StackRequest {
  const { data, error } = envelopeSchema.safeParse(event);
  if (error) {
    const fields = error.issues.map(({ path }) => path.join('.') || 'all of it').join(', ');
    throw new DavitError('InvalidRequest', `This is not a custom resource's request. Missing or wrong: ${fields}.`);
  }
  const { StackId: stackId, LogicalResourceId: logicalId } = data;
  const name = resourceName(stackId, logicalId);
  // The physical ID is sent back unchanged: CloudFormation takes a new ID for a replacement, and then sends a Delete.
  const physicalId = (data.RequestType !== 'Create' && data.PhysicalResourceId) || name;
  return {
    type: data.RequestType,
    isConnection: data.ResourceType === 'Custom::DavitConnection',
    name,
    to: { url: data.ResponseURL, stackId, requestId: data.RequestId, logicalId, physicalId },
    properties: isObject(data.ResourceProperties) ? data.ResourceProperties : {},
    oldProperties: data.OldResourceProperties,
  };
}

/**
 * When CloudFormation sent the request, read from the response URL's signature. Lambda may deliver requests out of
 * order.
 */
export function sentAt({ to }: StackRequest): number | undefined {
  const stamp = new URL(to.url).searchParams.get('X-Amz-Date') ?? '';
  return signatureTime(stamp) || undefined;
}

/** How long the work may take, so that there is time to answer before the stack gives up. */
export function allowedSeconds({ properties }: StackRequest): number {
  const given = Number(properties.ServiceTimeout);
  const seconds = given >= 1 && given <= 3600 ? given : 3600;
  return seconds - Math.min(seconds / 3, 180);
}
