import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A loopback server for one test. What `handle` returns, if anything, is sent as JSON. */
export async function listen(handle) {
  const seen = { requests: [], connections: 0 };
  const server = createServer(async (incoming, response) => {
    const { method, headers } = incoming;
    const request = { method, headers, url: new URL(incoming.url, "http://listener"), body: await text(incoming) };
    seen.requests.push(request);
    const json = await handle(request, response);
    if (json !== undefined) response.setHeader("content-type", "application/json").end(JSON.stringify(json));
  });
  server.on("connection", () => seen.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => new Promise((done) => server.close(done).closeAllConnections());
  onTestFinished(close);
  const { port } = server.address();
  return Object.assign(seen, { port, url: `http://127.0.0.1:${port}`, close });
}

export const sendHtml = (response, html) => void response.setHeader("content-type", "text/html").end(html);
