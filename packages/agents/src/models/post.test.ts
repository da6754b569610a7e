import { once } from "node:events";
import { createServer } from "node:http";
import { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { deflateSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { post } from "./post.ts";

async function serving(answer) {
  const sockets = [];
  const server = createServer((_request, response) => answer(response));
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = new URL(`http://127.0.0.1:${server.address().port}`);
  return { sockets, send: (signal) => post(url, { headers: {}, body: "é", signal }) };
}

test("requests share a connection", async () => {
  const { send, sockets } = await serving((response) => response.end("Paris"));
  for (let count = 0; count < 3; count++) expect(await text((await send()).body)).toBe("Paris");
  expect(sockets).toHaveLength(1);
});

test("a request that meets a kept connection just as it closes goes out on a new one", async () => {
  const used = new Set();
  const { send, sockets } = await serving((response) => {
    if (used.has(response.socket)) return void response.destroy();
    used.add(response.socket);
    response.end("Paris");
  });
  for (let count = 0; count < 3; count++) expect(await text((await send()).body)).toBe("Paris");
  expect(sockets).toHaveLength(3);
});

test("a new connection that breaks is a failure", async () => {
  const { send, sockets } = await serving((response) => response.destroy());
  await expect(send()).rejects.toMatchObject({ code: "ECONNRESET" });
  expect(sockets).toHaveLength(1);
});

test.each([
  ["gzip", gzipSync],
  ["deflate", deflateSync],
])("a reply in %s is unpacked", async (encoding, pack) => {
  const { send } = await serving((response) => response.setHeader("content-encoding", encoding).end(pack("Paris")));
  expect(await text((await send()).body)).toBe("Paris");
});

test("an abort in mid-reply closes the connection, so that the provider stops writing", async () => {
  const { send, sockets } = await serving((response) => response.write("Par"));
  const stop = new AbortController();
  const reading = text((await send(stop.signal)).body);
  stop.abort(new Error("enough"));
  await expect(reading).rejects.toThrow("enough");
  await vi.waitFor(() => expect(sockets[0].destroyed).toBe(true), 20_000);
});

test.each([
  ["before", () => {}],
  ["within", (response) => response.write("Par")],
])("a long silence %s the reply ends the request", async (_when, answer) => {
  const { setTimeout: real } = Socket.prototype;
  const hurried = vi.spyOn(Socket.prototype, "setTimeout").mockImplementation(function (ms, ...rest) {
    return real.call(this, ms === 300_000 ? 50 : ms, ...rest);
  });
  onTestFinished(() => hurried.mockRestore());
  const { send } = await serving(answer);
  await expect(send().then(({ body }) => text(body))).rejects.toMatchObject({
    code: "ETIMEDOUT",
    message: "silent for 300 s",
  });
});

test("a proxy that was set up for fetch is used, and no redirect is followed through it", async () => {
  // This loads Node's own dispatcher.
  new Headers();
  const key = [2, 1].map((version) => Symbol.for(`undici.globalDispatcher.${version}`)).find((key) => globalThis[key]);
  const usual = globalThis[key];
  onTestFinished(() => void Object.assign(globalThis, { [key]: usual }));
  globalThis[key] = new (class ProxyAgent extends usual.constructor {})();
  const dispatch = vi.spyOn(globalThis[key], "dispatch");
  const { send } = await serving((response) => response.writeHead(307, { location: "/elsewhere" }).end("Moved"));
  const { status, body } = await send();
  expect([status, await text(body), dispatch.mock.calls.length]).toEqual([307, "Moved", 1]);
});
