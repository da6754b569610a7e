import { post } from "./post.ts";

const BODILESS = [204, 205, 304];

/** As much of `fetch` as the AI SDK uses. It posts a string, with its headers in a plain object. */
export const postAsFetch: typeof fetch = async (url, init) => {
  const { status, statusText, headers, body } = await post(new URL(String(url)), {
    headers: init?.headers as Record<string, string>,
    body: init?.body as string,
    signal: init?.signal ?? undefined,
  });
  const chunks = body[Symbol.asyncIterator]();
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void chunks.return?.(),
  });
  return new Response(BODILESS.includes(status) ? null : stream, { status, statusText, headers });
};
