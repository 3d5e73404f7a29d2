import { fromPayload, type Payload, toPayload } from '../shared/model/render-payload.ts';
import { answerRender, type RenderAnswer } from '../shared/renderer.ts';
import { lambda, logger } from './wiring/lambda.ts';

const tooLarge: RenderAnswer = {
  error: {
    code: 'ServiceLimitExceeded',
    message: "What the chart renders is over Lambda's limit of 6 MB for an answer, even compressed. Split the release.",
  },
};

export const handler = lambda(async (payload: Payload, signal) => {
  const started = Date.now();
  const answer = await answerRender(fromPayload(payload), signal);
  // The message is not logged, because a chart can put a secret in it.
  const code = 'error' in answer ? answer.error.code : undefined;
  logger.info('Render ended', { code, milliseconds: Date.now() - started });
  return toPayload(answer) ?? toPayload(tooLarge);
});
