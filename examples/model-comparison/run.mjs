// node examples/model-comparison/run.mjs
// Compares two stand-in models, so it needs no key. With real ones, drop the server and --endpoint.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
let hastyTries = 0;

/** "careful" always counts to 3. "hasty" gets it right one time in three. */
function replyTo({ model, messages }) {
  if (messages.at(-1).role === "tool") return { delta: { content: "Done." }, finish_reason: "stop" };
  const by = model === "careful" || hastyTries++ % 3 === 0 ? 3 : 2;
  const call = {
    index: 0,
    id: "call",
    type: "function",
    function: { name: "Counter__bump", arguments: JSON.stringify({ by }) },
  };
  return { delta: { tool_calls: [call] }, finish_reason: "tool_calls" };
}

const server = createServer(async (request, response) => {
  const chunk = { choices: [replyTo(await json(request))] };
  response
    .writeHead(200, { "content-type": "text/event-stream" })
    .end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
});
await once(server.listen(0, "127.0.0.1"), "listening");

const flags = [
  "-m",
  "hosted_vllm/careful",
  "-m",
  "hosted_vllm/hasty",
  "--repeat",
  "12",
  "--endpoint",
  `http://127.0.0.1:${server.address().port}`,
];
const command = [path("../../bin/are-run.js"), "--scenario-file", path("../custom-app/scenario.ts"), ...flags];
await once(spawn(process.execPath, command, { stdio: "inherit" }), "exit");
server.close();
