// What the engine and a type that renders charts tell each other.
import type { ChartRepositories } from './connection.ts';
import type { JsonObject } from './json.ts';
import type { Hook } from './operation.ts';
import type { Access } from './provider.ts';
import type { NotYet } from './remote-object.ts';
import type { Chart } from './resource.ts';
import type { ResolveReferences } from './secret-reference.ts';
import type { SensitiveRule } from './sensitive-fields/rules.ts';

/** What happens to a release. The first four have Helm's hooks. The last two remove and write Helm's own records. */
export type ReleaseEvent = 'install' | 'upgrade' | 'rollback' | 'delete' | 'take-over' | 'hand-back';

/** What expanding a revision cannot repeat, and so is stored with it. The type adds what it needs. */
export interface Render {
  id: string;
  chart: Chart;
  /** What it is for the release to go to this render for the first time. */
  events: ReleaseEvent[];
  /** With secrets masked. */
  notes: string;
  /** The values to mask in any object or message. They include those of earlier renders, which may still be live. */
  secrets: string[];
  /** The chart did not get something that it asked for, so this render is only to be looked at. */
  approximate?: boolean;
}

export interface RenderInputs {
  /** The resource's name. */
  resource: string;
  access: Access;
  resolve: ResolveReferences;
}

export interface RenderContext<Rendered> extends RenderInputs {
  /** The release's present render, and whether any render of the release has been installed. */
  previous?: Rendered;
  installed: boolean;
  /** The number of the revision that a new render would make. */
  revision: number;
  /** What may become of a release that Helm manages. */
  takeOver: 'refuse' | 'adopt' | 'import';
  /** Fetch the chart even if its source has not changed. */
  refetch: boolean;
  /** If given, the chart may see only these objects, and no secret. */
  visible?: string[];
  repositories: ChartRepositories;
  invokeRenderer(request: object, signal: AbortSignal): Promise<object>;
}

/** The hooks of one event, which run in a stage of their own. */
export interface HookGroup<Body = unknown> {
  /** For messages, such as "pre-install hooks". */
  name: string;
  /** `before` comes after the first wave, which has what hooks need. `after` comes last. */
  when: 'before' | 'after';
  /** With content, in which sensitive fields are masked. */
  hooks: Hook[];
  body: Body;
  /** If this is set, a failure is no error, but a warning that starts with this sentence. */
  orWarn?: string;
}

/** The wave of the objects that have to exist before the first hook runs. No annotation can name so low a wave. */
export const waveBeforeHooks = -1_000_000_000;

export interface HookRun {
  operation: string;
  /** What was last saved for these hooks: by this operation, or by the failed one that it takes up. */
  state: JsonObject | undefined;
  save(state: JsonObject): Promise<void>;
}

export interface Rendering<Properties, Client, Rendered extends Render = Render> {
  /** What the release is known by on its target. It is also the ID to import. */
  releaseOf(properties: Properties, resource: string): string;
  /** Whether the render is of these properties, and of the present values of the secrets that they refer to. */
  isCurrent(properties: Properties, render: Rendered, inputs: RenderInputs): Promise<boolean>;
  render(client: Client, properties: Properties, context: RenderContext<Rendered>): Promise<Rendered>;
  /** What a rollback from `current` to `earlier` applies. */
  restored(earlier: Rendered, current: Rendered): Rendered;
  /** The render's objects by provider ID, for comparing revisions. */
  documents(render: Rendered, masked: boolean, sensitive?: SensitiveRule[]): Map<string, JsonObject>;
  /** `letGo` has the keys of the objects that stay behind with no claim. */
  hooks(render: Rendered, event: ReleaseEvent, letGo: string[], sensitive?: SensitiveRule[]): HookGroup[];
  /** The render's notes, without the values that the chart puts into these fields. */
  notes(render: Rendered, sensitive: SensitiveRule[]): string;
  /** Takes the hooks as far as it can without waiting. Gives nothing once all have succeeded, and throws if one fails. */
  runHooks(client: Client, body: unknown, run: HookRun): Promise<NotYet | undefined>;
}
