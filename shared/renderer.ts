// The render function's way to its provider, as the table of resource types is the steps'.
import { DavitError } from './model/errors.ts';
import { render } from './providers/helm/render/render.ts';
import type { RenderAnswer, RenderRequest } from './providers/helm/render/request.ts';

export type { RenderAnswer };

/** A chart that cannot be rendered is an answer, so that Lambda counts only crashes as errors. */
export async function answerRender(request: RenderRequest, signal: AbortSignal): Promise<RenderAnswer> {
  try {
    return { result: await render(request, { signal }) };
  } catch (error) {
    if (error instanceof DavitError) return { error: error.failure };
    throw error;
  }
}
