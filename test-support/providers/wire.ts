/** Text as a stream brings it. */
export const piecesOf = (text) => text.match(/.{1,7}/gsu) ?? [];

/** The arguments of a scripted call as text. The output limit leaves the first half. */
export function argumentText({ args, isPartial }) {
  const text = JSON.stringify(args);
  return isPartial ? text.slice(0, text.length / 2) : text;
}

export const signatureOf = (id) => Buffer.from(`signature of ${id}`).toString("base64");

export const joined = (parts, key) => parts.map((part) => part[key] ?? "").join("");

/** Server-sent events. A string is a line as it stands. */
export function serverEvents(events, lineEnd = "\n") {
  const frame = (event) =>
    typeof event === "string" ? event : `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}`;
  const body = events.map((event) => `${frame(event)}\n\n`).join("");
  return { type: "text/event-stream", body: body.replaceAll("\n", lineEnd) };
}
