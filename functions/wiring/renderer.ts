import type { InvokeCommandOutput, LambdaClient } from '@aws-sdk/client-lambda';
import { awsOutage, awsRefusal, DavitError } from '../../shared/model/errors.ts';
import { parseObject } from '../../shared/model/json.ts';
import { fromPayload, type Payload, rendererVariable, toPayload } from '../../shared/model/render-payload.ts';
import type { RenderAnswer } from '../../shared/renderer.ts';

/** What Lambda answers while a function is new, or has been idle for weeks. */
const waking = /^(ResourceConflict|ResourceNotReady|ENINotReady|CodeArtifactUserPending)Exception$/;

let client: LambdaClient | undefined;

async function invoke(arn: string, payload: Payload, abortSignal: AbortSignal): Promise<InvokeCommandOutput> {
  // The client is loaded on first use, because it would add to the cold start of every plan.
  const { InvokeCommand, LambdaClient } = await import('@aws-sdk/client-lambda');
  client ??= new LambdaClient({ requestHandler: { connectionTimeout: 3000 } });
  try {
    return await client.send(new InvokeCommand({ FunctionName: arn, Payload: JSON.stringify(payload) }), {
      abortSignal,
    });
  } catch (error) {
    if (abortSignal.aborted) {
      throw new DavitError('NetworkFailure', "The chart had not been rendered when the step's time was up.");
    }
    const refusal = awsRefusal(error);
    if (waking.test((error as Error).name)) {
      throw new DavitError('ServiceInternalError', 'The function that renders charts is still waking up.', 10);
    }
    if (!refusal) throw awsOutage('Lambda', error);
    throw new DavitError('InternalFailure', `Lambda refused to run the function that renders charts (${refusal}).`);
  }
}

/** Has the render function answer a `RenderRequest`, and gives the `RenderResult`. */
export async function invokeRenderer(request: object, signal: AbortSignal): Promise<object> {
  const arn = process.env[rendererVariable];
  if (!arn) {
    const advice = 'Set helm: true on the Davit construct, or deploy the stack with --context helm=true.';
    throw new DavitError(
      'InvalidRequest',
      `This Davit was deployed without the function that renders charts. ${advice}`,
    );
  }
  const payload = toPayload(request);
  if (!payload) {
    const cause = "The chart and its values are over Lambda's limit of 6 MB for a request, even compressed.";
    throw new DavitError('ServiceLimitExceeded', `${cause} Leave files out of the chart with .helmignore.`);
  }

  const { FunctionError, Payload: bytes } = await invoke(arn, payload, signal);
  const text = Buffer.from(bytes ?? []).toString();
  if (FunctionError) {
    const cause = parseObject(text)?.errorType ?? FunctionError;
    throw new DavitError('InternalFailure', `The function that renders charts crashed (${cause}). See its log.`);
  }
  const answer = fromPayload<RenderAnswer>(JSON.parse(text));
  if ('error' in answer) throw new DavitError(answer.error.code, answer.error.message);
  return answer.result;
}
