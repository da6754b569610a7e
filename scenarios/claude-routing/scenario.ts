import {
  type Agent,
  type AgentHandle,
  AgentUserInterface,
  type App,
  type CaptureContext,
  defaultAgent,
  type Environment,
  type EventFlow,
  inClaudeProject,
  registerScenario,
  Scenario,
  SetupError,
  type Verdict,
  z,
} from "are-sim";
import { withoutKeys } from "are-sim/files";
import { some } from "../claude-agent-manifests/text.ts";
import { captureRoutes } from "./capture.ts";
import { askModel, ClaudeCode } from "./choices.ts";
import { type Inputs, NONE } from "./inputs.ts";
import { systemPromptOf } from "./listing.ts";
import { judge, routesNamed } from "./verdict.ts";

const NAMES_SHOWN = 30;

const paramsSchema = z.object({
  /** By default, the repository that holds the working folder. */
  path: z.string().min(1).optional(),
  request: z.string().regex(/\S/, "expected the words of a user"),
  /** The name of an agent, a skill or a command, or `none`. */
  expect: z.string().trim().min(1),
  /** Whether the home folder's set-up competes too. */
  user: z.boolean().default(false),
});
type Params = z.output<typeof paramsSchema>;

/** All the cases of a run are listed with one context, and so share one reading of each set-up. */
const captured = new WeakMap<CaptureContext, Map<string, Inputs>>();

/** Shows a model the agents and skills of a Claude Code set-up, and checks which it picks first for a request. */
@registerScenario("scenario_claude_routing")
export class ClaudeRouting extends Scenario.withParams(paramsSchema) {
  static readonly description = "Check that a request reaches the right agent or skill of a Claude Code set-up.";

  static captureInputs({ path, user, expect }: Params, context: CaptureContext): Inputs {
    const known = captured.get(context) ?? new Map<string, Inputs>();
    const key = JSON.stringify([path, user]);
    const inputs = known.get(key) ?? captureRoutes({ path, user }, context.warn).inputs;
    captured.set(context, known.set(key, inputs));
    if (expect === NONE || routesNamed(expect, inputs.routes).length > 0) return inputs;
    const names = some([NONE, ...inputs.routes.map(({ name }) => name)], NAMES_SHOWN);
    throw new SetupError(`the set-up has no agent or skill "${expect}"; expect one of ${names}`);
  }

  /** The set-up is what is under test, so a case stays the same task when a description changes. */
  static identifyInputs(): unknown {
    return {};
  }

  static identifyParams({ request, expect }: Params): unknown {
    return { request, expect };
  }

  declare readonly inputs: Inputs;
  readonly ui = new AgentUserInterface();

  initAndPopulateApps(): App[] {
    this.instructions = systemPromptOf(this.inputs);
    return [this.ui, new ClaudeCode()];
  }

  buildEventsFlow(flow: EventFlow): void {
    flow.user(this.ui).sendMessageToAgent({ content: withoutKeys(this.params.request) });
  }

  /** Picks what is expected, which shows for nothing whether each case can pass. */
  async oracle(handle: AgentHandle): Promise<void> {
    await handle.wait();
    const { expect, request } = this.params;
    const route = routesNamed(expect, this.inputs.routes).find(({ obstacle }) => obstacle === undefined);
    if (!route || expect === NONE) return;
    const { kind, name } = route;
    const args =
      kind === "skill" ? { skill: name } : { description: name, prompt: withoutKeys(request), subagent_type: name };
    await handle.call(`ClaudeCode__${kind}`, args);
  }

  /** The default agent would go on after its choice, and Claude Code makes its own listing. */
  strategy(handle: AgentHandle, agent: Agent): Promise<unknown> {
    if (agent === defaultAgent) return askModel(handle);
    const ofVariant = handle.instructions?.slice(this.instructions?.length).trim();
    return agent(inClaudeProject(handle, this.inputs.project, ofVariant));
  }

  validate(env: Environment): Verdict {
    return judge(env, this.params.expect, this.inputs.routes);
  }
}
