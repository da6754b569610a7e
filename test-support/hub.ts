import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** The two routes that the hub's client uses, for the dataset `owner/set`. A listing names `nextPage` as its sequel. */
export async function startHub(files, { nextPage } = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url.split("?")[0]);
    requests.push({ path, token: request.headers.authorization });
    const folder = path.split("/api/datasets/owner/set/tree/main/")[1];
    const content = files[path.split("/datasets/owner/set/resolve/main/")[1]];
    if (folder) {
      const names = Object.keys(files).filter((name) => name.startsWith(`${folder}/`));
      if (nextPage) response.setHeader("link", `<${nextPage}>; rel="next"`);
      return response.end(JSON.stringify(names.map((name) => ({ type: "file", path: name, oid: "1" }))));
    }
    if (!content) return response.writeHead(401).end();
    const [from, to] = request.headers.range?.match(/\d+/g).map(Number) ?? [0, content.length - 1];
    response.writeHead(206, { etag: '"1"', "content-range": `bytes ${from}-${to}/${content.length}` });
    response.end(content.subarray(from, to + 1));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return {
    requests,
    env: { HF_ENDPOINT: `http://127.0.0.1:${server.address().port}`, HF_TOKEN: "hf_made_up_for_tests" },
  };
}
