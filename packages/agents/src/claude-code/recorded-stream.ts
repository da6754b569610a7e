import { type ClaudeEvent, StreamReader } from "./stream-reader.ts";

/** The events of a `stream-json` output that was stored as it came. */
export function readClaudeStream(text: string): ClaudeEvent[] {
  const events: ClaudeEvent[] = [];
  const ignore = (): void => {};
  const reader = new StreamReader({
    onEvent: (event) => events.push(event),
    onWarning: ignore,
    onRequestUsage: ignore,
    onTotalUsage: ignore,
  });
  for (const line of text.split("\n")) reader.read(line);
  return events;
}
