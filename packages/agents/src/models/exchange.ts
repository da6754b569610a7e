import { text } from "node:stream/consumers";
import { APICallError } from "@ai-sdk/provider";
import { type Answer, post } from "./post.ts";
import type { Route } from "./route.ts";

export function headersFor({ apiKey }: Route): Record<string, string> {
  return {
    "content-type": "application/json",
    "user-agent": "are-sim",
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
}

/** Posts requests as JSON to one address. It gives the reply's body, or throws if the server refuses. */
export function senderTo(
  url: URL,
  route: Route,
): (request: object, signal: AbortSignal | undefined) => Promise<Answer["body"]> {
  const headers = headersFor(route);
  return async (request, signal) => {
    const answer = await post(url, { headers, body: JSON.stringify(request), signal });
    if (answer.status >= 300) throw await refusalOf(answer, url);
    return answer.body;
  };
}

/** An HTTP error in the form that the AI SDK's providers give it. */
async function refusalOf({ status, statusText, headers, body }: Answer, url: URL): Promise<APICallError> {
  const failure = { url: url.href, requestBodyValues: undefined, statusCode: status, responseHeaders: headers };
  try {
    const responseBody = await text(body);
    const data = errorIn(responseBody);
    return new APICallError({ ...failure, message: data?.message ?? statusText, data, responseBody });
  } catch (cause) {
    return new APICallError({ ...failure, message: statusText, cause });
  }
}

/** The error in a body that is in OpenAI's format, or Ollama's. */
function errorIn(body: string): { message: string } | undefined {
  try {
    const { error } = JSON.parse(body);
    if (typeof error === "string") return { message: error };
    return typeof error.message === "string" ? error : undefined;
  } catch {
    return undefined;
  }
}
