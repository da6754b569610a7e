import { chatCompletions } from "./chat-completions/ask.ts";
import type { Ask } from "./read-stream.ts";
import type { Route } from "./route.ts";

const MAY_CUT =
  "Ollama may cut a long conversation without a word, since it is older than 0.12.6 or its /api is out of reach";

/**
 * Chat Completions, unless the server is Ollama. There that API drops what does not fit the context, and only
 * Ollama's own can be told to refuse it.
 */
export function compatibleServer(route: Route): Ask {
  const askCompatible = chatCompletions(route);
  const isNamedOllama = route.provider.startsWith("ollama");
  let askOllama: Ask | undefined;
  let hasWarned = false;

  // A "no" is not kept, since it may come from a proxy whose server is just starting.
  const findOllama = async (signal: AbortSignal | undefined): Promise<Ask | undefined> => {
    const found = await (await import("./ollama/ask.ts")).ollamaAt(route, signal);
    askOllama ??= found;
    return askOllama;
  };

  return async (options, warn) => {
    if (isNamedOllama && !askOllama) await findOllama(options.abortSignal);
    if (askOllama) return askOllama(options, warn);
    return askCompatible(options, warn, async () => {
      if (await findOllama(options.abortSignal)) return askOllama;
      if (isNamedOllama)
        throw new Error(`${MAY_CUT} (mend that, or take the risk with -m openai/${route.modelId} --endpoint URL)`);
      // A gateway passes Ollama's mark on, and its context may well be large enough.
      if (!hasWarned) warn(`${route.modelId}: ${MAY_CUT}. See that OLLAMA_CONTEXT_LENGTH is large enough.`);
      hasWarned = true;
      return undefined;
    });
  };
}
