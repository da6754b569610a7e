import { SetupError } from "@are-sim/core";
import type { Env } from "../env.ts";
import { diagnose } from "./failures.ts";
import { loadEmbeddingModel } from "./providers.ts";
import { type ModelSpec, resolveRoute } from "./route.ts";

/** Turns texts into vectors that lie close when the texts mean the same. */
export interface Embedder {
  /** The model and its server, which together decide whether two vectors can be compared. */
  name: string;
  embed(texts: readonly string[]): Promise<number[][]>;
}

/** Google takes 100, and OpenAI 300,000 tokens. */
const TEXTS_PER_REQUEST = 64;
/** A local server may first have to load the model. */
const TIMEOUT_MS = 120_000;

/** An embedding model by its LiteLLM name. A missing key is refused here, before any request. */
export function createEmbedder(spec: ModelSpec, env: Env): Embedder {
  const route = resolveRoute(spec, env);
  const { api } = route;
  if (api === "anthropic") throw new SetupError(`${spec.model} is no embedding model: Anthropic has none`);
  const request = async (values: string[]): Promise<number[][]> => {
    const model = await loadEmbeddingModel({ ...route, api });
    const { embeddings } = await model.doEmbed({ values, abortSignal: AbortSignal.timeout(TIMEOUT_MS) });
    if (embeddings.length !== values.length || embeddings.some(({ length }) => length === 0))
      throw new Error("it did not give one vector for each text");
    return embeddings;
  };
  return {
    name: `${route.modelId} at ${route.baseUrl}`,
    async embed(texts) {
      const vectors: number[][] = [];
      try {
        for (let start = 0; start < texts.length; start += TEXTS_PER_REQUEST)
          vectors.push(...(await request(texts.slice(start, start + TEXTS_PER_REQUEST))));
      } catch (error) {
        throw new Error(diagnose(error, route).description);
      }
      return vectors;
    },
  };
}
