import { join } from "node:path";
import { folderOf } from "../folder.ts";
import { anthropic } from "./anthropic.ts";
import { bedrock } from "./bedrock.ts";
import { azureChat, compatible, deepseek, groq, mistral, openrouter, xai } from "./chat-dialects.ts";
import { AWS, bearer, exchangeToken, googleCredentials, KEY, keyIn, sigV4 } from "./credentials.ts";
import { gemini } from "./gemini.ts";
import { ollama } from "./ollama.ts";
import { responses } from "./responses.ts";

const CLAUDE = "claude-opus-5-5";
const GEMINI = "gemini-3.8-flash";

const keyed = (prefix, model, variable, format, path = "/v1/chat/completions") => ({
  model: `${prefix}/${model}`,
  modelInBody: model,
  env: () => ({ [variable]: KEY }),
  paths: [path],
  authorize: bearer,
  format,
});

const geminiPaths = (models) =>
  ["streamGenerateContent?alt=sse", "generateContent"].map((method) => `${models}/${GEMINI}:${method}`);

const converse = (model, env, authorize) => ({
  model: `bedrock/${model}`,
  env: () => env,
  paths: ["converse-stream", "converse"].map((method) => `/model/${encodeURIComponent(model)}/${method}`),
  authorize,
  format: bedrock({ isClaude: model.includes("claude") }),
});

const PUBLISHERS = "projects/shop/locations/europe-west4/publishers";
const vertex = (model, format, paths, credentials) => ({
  model: `vertex_ai/${model}`,
  env: (url) => ({
    VERTEXAI_PROJECT: "shop",
    VERTEXAI_LOCATION: "europe-west4",
    VERTEXAI_CREDENTIALS: credentials(url),
  }),
  paths,
  authorize: bearer,
  asides: { "/token": exchangeToken },
  format,
});

/**
 * Each way to reach a model. `env` is given the mock's address, `asides` answers requests that are not for the model,
 * and `hasWholeCalls` marks a format in which the output limit cannot cut a call in two. `mayRefuse` is a refusal that
 * the client may meet, if it then mends its request.
 */
export const ROUTES = {
  anthropic: {
    ...keyed("anthropic", CLAUDE, "ANTHROPIC_API_KEY", anthropic(), "/v1/messages"),
    authorize: keyIn("x-api-key"),
  },
  gemini: {
    model: `gemini/${GEMINI}`,
    env: () => ({ GEMINI_API_KEY: KEY }),
    paths: geminiPaths("/v1beta/models"),
    authorize: keyIn("x-goog-api-key"),
    format: gemini(),
    hasWholeCalls: true,
  },
  "openai, Responses": keyed("openai/responses", "gpt-6.1-sol", "OPENAI_API_KEY", responses, "/v1/responses"),
  "openai, with reasoning_content": keyed("openai", "qwen3", "OPENAI_API_KEY", compatible("reasoning_content")),
  "openai, with reasoning": keyed("openai", "qwen3", "OPENAI_API_KEY", compatible("reasoning")),
  hosted_vllm: keyed("hosted_vllm", "Qwen/Qwen3-32B", "HOSTED_VLLM_API_KEY", compatible("reasoning")),
  litellm_proxy: keyed("litellm_proxy", "house", "LITELLM_PROXY_API_KEY", compatible("reasoning_content")),
  "openrouter, Claude": keyed("openrouter", "anthropic/claude-opus-5.5", "OPENROUTER_API_KEY", openrouter("Anthropic")),
  "openrouter, Gemini": keyed("openrouter", `google/${GEMINI}`, "OPENROUTER_API_KEY", openrouter("Google")),
  deepseek: keyed("deepseek", "deepseek-flash", "DEEPSEEK_API_KEY", deepseek),
  groq: {
    ...keyed("groq", "openai/gpt-oss-120b", "GROQ_API_KEY", groq),
    hasWholeCalls: true,
    mayRefuse: /support streaming/,
  },
  mistral: { ...keyed("mistral", "magistral-medium-latest", "MISTRAL_API_KEY", mistral), hasWholeCalls: true },
  xai: { ...keyed("xai", "grok-3-mini", "XAI_API_KEY", xai), hasWholeCalls: true },
  ollama: {
    model: "ollama/qwen3",
    modelInBody: "qwen3",
    env: () => ({}),
    paths: ["/api/chat"],
    authorize() {},
    // The model has an output limit of its own. With none, a cut reply would mean a full context.
    asides: { "/api/version": () => ({ version: "0.13.0" }), "/api/show": () => ({ parameters: "num_predict 1" }) },
    format: ollama,
    hasWholeCalls: true,
  },
  // A deployment's name need not say which model it is.
  "azure, Responses": {
    ...keyed("azure", "production", "AZURE_API_KEY", responses, "/openai/v1/responses"),
    authorize: keyIn("api-key"),
  },
  "azure, Chat Completions": {
    model: "azure/production",
    modelInBody: "production",
    env: () => ({ AZURE_API_KEY: KEY, AZURE_API_VERSION: "2024-10-21" }),
    paths: ["/openai/deployments/production/chat/completions?api-version=2024-10-21"],
    authorize: keyIn("api-key"),
    format: azureChat,
  },
  "bedrock, Claude with a token": converse(
    `eu.anthropic.${CLAUDE}`,
    { AWS_REGION_NAME: AWS.AWS_REGION_NAME, AWS_BEARER_TOKEN_BEDROCK: KEY },
    bearer,
  ),
  "bedrock, Llama with a signature": converse("meta.llama4-maverick-17b-instruct-v1:0", AWS, sigV4),
  "vertex_ai, Gemini": {
    ...vertex(
      GEMINI,
      gemini({ onVertex: true }),
      geminiPaths(`/v1beta1/${PUBLISHERS}/google/models`),
      googleCredentials,
    ),
    hasWholeCalls: true,
  },
  "vertex_ai, Claude": vertex(
    CLAUDE,
    anthropic({ onVertex: true }),
    ["streamRawPredict", "rawPredict"].map((method) => `/v1/${PUBLISHERS}/anthropic/models/${CLAUDE}:${method}`),
    (url) => join(folderOf({ "credentials.json": googleCredentials(url) }), "credentials.json"),
  ),
};
