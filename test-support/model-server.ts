import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";

export interface ServerReply {
  text?: string;
  /** `args` as a string is sent as it is. */
  calls?: { name: string; args?: unknown }[];
  stop?: "length" | "refusal";
  usage?: { input?: number; output?: number; cacheRead?: number };
  /** Answer with this HTTP error instead. */
  status?: number;
  error?: { type?: string; message: string };
  headers?: Record<string, string>;
  /** Break the stream half way: with a clean end, by cutting the socket, or with an error event. */
  drop?: "end" | "socket" | "overloaded";
}

export interface ServerRequest {
  path: string;
  headers: IncomingHttpHeaders;
  raw: string;
  // biome-ignore lint/suspicious/noExplicitAny: each API has a shape of its own
  body: any;
  /** From 1. */
  number: number;
}

export type ServerScript =
  (ServerReply | string)[] | ((request: ServerRequest) => ServerReply | string | Promise<ServerReply | string>);

/** A scripted model on loopback that speaks Anthropic's Messages and OpenAI's Chat Completions. */
export async function startModelServer(script: ServerScript) {
  const requests: ServerRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const path = incoming.url?.split("?")[0] ?? "";
    const raw = await readText(incoming).catch(() => "");
    if (!raw || !/\/(messages|chat\/completions)$/.test(path)) return void response.writeHead(404).end();
    const request = { path, headers: incoming.headers, raw, body: JSON.parse(raw), number: requests.length + 1 };
    requests.push(request);
    const scripted = Array.isArray(script)
      ? script[Math.min(request.number, script.length) - 1]
      : await script(request);
    const reply = typeof scripted === "object" ? scripted : { text: scripted };
    const json = (status: number, value: unknown) =>
      void response
        .writeHead(status, { "content-type": "application/json", ...reply.headers })
        .end(JSON.stringify(value));
    if (reply.status)
      return json(reply.status, { type: "error", error: { type: "error", message: "scripted", ...reply.error } });
    const isAnthropic = path.endsWith("/messages");
    if (!request.body.stream) return json(200, (isAnthropic ? wholeMessage : wholeCompletion)(request, reply));

    const frames = (isAnthropic ? messageEvents(request, reply) : chatChunks(request, reply)).map(frame);
    response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers });
    if (!reply.drop) return void response.end(frames.join("") + (isAnthropic ? "" : "data: [DONE]\n\n"));
    const half = frames.slice(0, -2).join("");
    if (reply.drop === "socket") return void response.write(half, () => response.destroy());
    const overloaded = frame({ type: "error", error: { type: "overloaded_error", message: "Overloaded" } });
    response.end(half + (reply.drop === "overloaded" ? overloaded : ""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

const frame = (event: object) => `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
const argumentText = (args: unknown = {}) => (typeof args === "string" ? args : JSON.stringify(args));

function wholeMessage({ body, number }: ServerRequest, { text, calls = [], stop, usage }: ServerReply) {
  return {
    id: `msg_${number}`,
    type: "message",
    role: "assistant",
    model: body.model,
    content: [
      ...(text ? [{ type: "text" as const, text }] : []),
      ...calls.map(({ name, args = {} }, index) => ({
        type: "tool_use" as const,
        id: `toolu_${number}_${index}`,
        name,
        input: args,
      })),
    ],
    stop_reason: stop === "length" ? "max_tokens" : (stop ?? (calls.length ? "tool_use" : "end_turn")),
    stop_sequence: null,
    usage: {
      input_tokens: usage?.input ?? 1000,
      output_tokens: usage?.output ?? 100,
      cache_read_input_tokens: usage?.cacheRead ?? 0,
    },
  };
}

function messageEvents(request: ServerRequest, reply: ServerReply): object[] {
  const { content, stop_reason, usage, ...message } = wholeMessage(request, reply);
  return [
    {
      type: "message_start",
      message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    ...content.flatMap((block, index) => [
      {
        type: "content_block_start",
        index,
        content_block: block.type === "text" ? { ...block, text: "" } : { ...block, input: {} },
      },
      {
        type: "content_block_delta",
        index,
        delta:
          block.type === "text"
            ? { type: "text_delta", text: block.text }
            : { type: "input_json_delta", partial_json: argumentText(block.input) },
      },
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason, stop_sequence: null },
      usage: { output_tokens: usage.output_tokens },
    },
    { type: "message_stop" },
  ];
}

function wholeCompletion(request: ServerRequest, reply: ServerReply): object {
  const [first, last, totals] = chatChunks(request, reply) as { choices: { delta: object }[] }[];
  const choice = { ...last?.choices[0], delta: undefined, message: first?.choices[0]?.delta };
  return { ...totals, object: "chat.completion", choices: [choice] };
}

function chatChunks({ body, number }: ServerRequest, { text, calls = [], stop, usage }: ServerReply): object[] {
  const chunk = (rest: object) => ({
    id: `chat_${number}`,
    object: "chat.completion.chunk",
    created: 0,
    model: body.model,
    ...rest,
  });
  const toolCalls = calls.map(({ name, args }, index) => ({
    index,
    id: `call_${number}_${index}`,
    type: "function",
    function: { name, arguments: argumentText(args) },
  }));
  const { input = 1000, output = 100 } = usage ?? {};
  const finish_reason = stop === "refusal" ? "content_filter" : (stop ?? (calls.length ? "tool_calls" : "stop"));
  return [
    chunk({ choices: [{ index: 0, delta: { role: "assistant", content: text, tool_calls: toolCalls } }] }),
    chunk({ choices: [{ index: 0, delta: {}, finish_reason }] }),
    chunk({ choices: [], usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output } }),
  ];
}
