import { listen } from "../listener.ts";
import { demand, Refusal } from "./rules.ts";
import { argumentText, joined } from "./wire.ts";

const tokensIn = (text) => Math.ceil(text.length / 4);

/**
 * A provider on loopback, for one test. It refuses what breaks the rules of the route's format, and answers the rest
 * from the script. A scripted reply is `{ parts, isCut }`, and a part is `{ think }`, `{ say }`, `{ answer }` for JSON
 * that was asked for, or `{ call, args, isPartial }`.
 *
 * A format has `check(request, exchanges)`, `error(refusal)`, `reply(request, scripted, tokens)` for the whole JSON,
 * `isStreamed(request)` and `stream(reply, request, scripted)`. `jsonTool(request)` names a tool that is offered for
 * the answer, and `reasons` and `caches` are false for a model that does not.
 */
export async function startProvider(route, script, { ignoresStream = false } = {}) {
  const { format } = route;
  const exchanges = [];
  const refusals = [];

  function answer(request) {
    const { method, url, raw } = request;
    demand(method === "POST" && route.paths.includes(url.pathname + url.search), `No ${method} ${url.pathname}`, 404);
    route.authorize(request);
    request.body = JSON.parse(raw);
    demand(request.body.model === route.modelInBody, `The model ${request.body.model} does not exist.`, 404);
    format.check(request, exchanges);

    const next = script[exchanges.length];
    demand(next, "The script has no more replies.");
    const parts = next.parts
      .filter(({ think }) => !think || format.reasons !== false)
      .map((part, index) => ({ ...shaped(part, format.jsonTool?.(request)), id: `${exchanges.length}x${index}` }));
    const scripted = { ...next, parts, id: exchanges.length };
    const tokens = tokensOf(raw, parts, exchanges.length > 0 && format.caches !== false);
    const reply = format.reply(request, scripted, tokens);
    // The pieces of a cut reply go back as one message, which is none of those that were sent.
    const isPiece = next.isCut || script[exchanges.length - 1]?.isCut;
    exchanges.push({ request, reply, tokens, isPiece });
    return format.isStreamed(request) && !ignoresStream ? format.stream(reply, request, scripted) : asJson(reply);
  }

  const { url } = await listen(({ body: raw, ...rest }, response) => {
    const request = { ...rest, raw };
    const send = (status, { type, body }) => void response.writeHead(status, { "content-type": type }).end(body);
    try {
      const aside = route.asides?.[request.url.pathname];
      send(200, aside ? asJson(aside(request)) : answer(request));
    } catch (error) {
      const refusal = error instanceof Refusal ? error : new Refusal(error.stack);
      refusals.push(`request ${exchanges.length + 1}: ${refusal.message}`);
      send(refusal.status, asJson(format.error(refusal)));
    }
  });
  return { url, exchanges, refusals };
}

const asJson = (value) => ({ type: "application/json", body: JSON.stringify(value) });

function shaped(part, jsonTool) {
  if (!part.answer) return part;
  return jsonTool ? { call: jsonTool, args: part.answer } : { say: JSON.stringify(part.answer) };
}

/** `input` holds `cached`, and `output` holds `reasoning`. Each format reports them in its own way. */
function tokensOf(raw, parts, isCached) {
  const input = tokensIn(raw);
  const reasoning = tokensIn(joined(parts, "think"));
  const written = parts.map((part) => (part.call ? part.call + argumentText(part) : (part.say ?? ""))).join("");
  return { input, cached: isCached ? Math.floor(input / 2) : 0, output: reasoning + tokensIn(written), reasoning };
}
