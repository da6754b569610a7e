import { request } from "node:http";
import { text } from "node:stream/consumers";

/** Asks a viewer what its page would. */
export function viewerClient(url: string) {
  const send = (path, { body = undefined, ...options } = {}) =>
    new Promise((resolve, reject) => {
      const { port, pathname } = new URL(url);
      // Not fetch, which would tidy the path and choose the Host.
      const target = { host: "127.0.0.1", port, path: path.startsWith("/") ? path : pathname + path };
      request({ ...target, agent: false, ...options }, async (response) =>
        resolve({ status: response.statusCode, headers: response.headers, text: await text(response) }),
      )
        .on("error", reject)
        .end(body);
    });
  const json = async (answer) => {
    const { status, text: body } = await answer;
    return status === 200 ? JSON.parse(body) : { status, ...JSON.parse(body) };
  };
  return {
    url,
    send,
    get: (path) => json(send(path)),
    post: (path, value) =>
      json(
        send(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(value) }),
      ),
  };
}

/** Starts the built `are view` in a `workspace()`. */
export async function viewIn(folder, args = [], env = {}) {
  const command = folder.are(["view", ...args], env);
  const url = await new Promise((resolve, reject) => {
    command.child.stdout.once("data", (line) => resolve(String(line).trim()));
    command.then(({ stderr }) => reject(new Error(stderr)));
  });
  return { ...viewerClient(url), command };
}
