import { emptyUsage, type Model, type ModelReply, type ModelRequest, ProviderError, type Usage } from "@are-sim/core";

/** A string is a reply with no tool call. */
export type ScriptedReply =
  | string
  | {
      text?: string;
      /** `args` as a string is passed on as it is, to script JSON that is broken or cut off. */
      calls?: { name: string; args?: unknown }[];
      stop?: ModelReply["stop"];
      /** What a server says of a call that it could not read. */
      malformedCall?: string;
      reasoning?: string;
      providerData?: ModelReply["providerData"];
      usage?: Partial<Usage>;
    };

/** A scripted model's replies in order, or a function that gives each one. */
export type Script = readonly ScriptedReply[] | ((request: ModelRequest) => ScriptedReply | Promise<ScriptedReply>);

/**
 * A model for tests: it plays a list of replies in order, or asks a function for each.
 *
 * @example
 * const model = scriptedModel([{ calls: [{ name: "Counter__bump", args: { by: 2 } }] }, "Done."]);
 * await runScenario(CountToThree, { model });
 */
export function scriptedModel(script: Script, name = "scripted"): Model & { requests: ModelRequest[] } {
  const requests: ModelRequest[] = [];
  return {
    name,
    requests,
    async generate(request) {
      const count = requests.push({ ...request, messages: [...request.messages] });
      const scripted = typeof script === "function" ? await script(request) : script[count - 1];
      if (scripted === undefined) throw new ProviderError(`the script has no reply for request ${count}`);
      const {
        text = "",
        calls = [],
        stop = "end",
        usage,
        ...rest
      } = typeof scripted === "string" ? { text: scripted } : scripted;
      const toolCalls = calls.map(({ name, args = {} }, index) => ({
        id: `call_${request.messages.length}_${index}`,
        name,
        input: typeof args === "string" ? args : JSON.stringify(args),
      }));
      return { ...rest, text, toolCalls, stop, usage: { ...emptyUsage(), requests: 1, ...usage } };
    },
  };
}
