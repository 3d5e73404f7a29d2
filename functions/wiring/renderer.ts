import type { InvokeCommandInput, InvokeCommandOutput, LambdaClient } from '@aws-sdk/client-lambda';
import { awsOutage, awsRefusal, DavitError } from '../../shared/model/errors.ts';
import { parseObject } from '../../shared/model/json.ts';
import { fromPayload, type Payload, rendererVariable, toPayload } from '../../shared/model/render-payload.ts';
import type { RenderAnswer } from '../../shared/renderer.ts';
import { unsent } from './unsent.ts';

/** What Lambda answers while a function is new, or has been idle for weeks. */
const waking = /^(ResourceConflict|ResourceNotReady|ENINotReady|CodeArtifactUserPending)Exception$/;

let client: LambdaClient | undefined;

/** The client is loaded late, because only Plan needs it, and only in a Davit that renders charts. */
async function send(input: InvokeCommandInput, options: { abortSignal: AbortSignal }): Promise<InvokeCommandOutput> {
  const { InvokeCommand, LambdaClient } = await import('@aws-sdk/client-lambda');
  client ??= new LambdaClient({ requestHandler: { connectionTimeout: 3000 } });
  return client.send(new InvokeCommand(input), options);
}

/** For the init phase. */
export async function prepareRenderer(): Promise<void> {
  const FunctionName = process.env[rendererVariable];
  if (FunctionName) await send({ FunctionName }, unsent);
}

async function invoke(arn: string, payload: Payload, abortSignal: AbortSignal): Promise<InvokeCommandOutput> {
  try {
    return await send({ FunctionName: arn, Payload: JSON.stringify(payload) }, { abortSignal });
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
