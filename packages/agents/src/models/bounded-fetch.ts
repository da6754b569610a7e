/** A reply of 128,000 tokens, each in a frame of its own, takes less than half of this. */
const MAX_RESPONSE_BYTES = 2 ** 27;

/** It follows no redirect, which would carry the key's header to wherever it points, and reads no body without end. */
export const boundedFetch: typeof fetch = async (input, init) => {
  const response = await fetch(input, { ...init, redirect: "manual" });
  const reader = response.body?.getReader();
  if (!reader) return response;
  let bytes = 0;
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await reader.read();
        if (done) return controller.close();
        bytes += value.length;
        if (bytes <= MAX_RESPONSE_BYTES) return controller.enqueue(value);
        await reader.cancel();
        throw new Error(`the reply had not ended after ${MAX_RESPONSE_BYTES / 2 ** 20} MB`);
      },
      cancel: (reason) => reader.cancel(reason),
    },
    { highWaterMark: 0 },
  );
  return new Response(body, response);
};
