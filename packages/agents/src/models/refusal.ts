import { APICallError, TypeValidationError } from "@ai-sdk/provider";
import { jsonOrNothing } from "@are-sim/core";

/** A provider's own account of an error, whether that came as an HTTP status or inside a reply that began well. */
export interface Refusal {
  /** Inside a reply, the one that the error names, if any. */
  status: number | undefined;
  isInReply: boolean;
  message: string;
  /** Every code, type and status name that it gives. */
  codes: string[];
  waitMs: number | undefined;
}

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null;

/** `undefined` if no provider has spoken, as when a connection fails. */
export function refusalIn(error: unknown): Refusal | undefined {
  if (!APICallError.isInstance(error)) {
    // A library that knows no errors in a stream takes one for a chunk of the wrong shape.
    const event = TypeValidationError.isInstance(error) && isFields(error.value) && error.value.error;
    if (event) return read(event);
    return error instanceof Error ? undefined : read(error);
  }
  const { statusCode = 0, responseBody = "", responseHeaders, message } = error;
  const body = jsonOrNothing(responseBody);
  if (statusCode < 300) {
    const given = (isFields(body) && body.error) || error.data;
    return given ? read(given) : undefined;
  }
  const said = read(body ?? (responseBody || message));
  return { ...said, status: statusCode, isInReply: false, waitMs: retryAfterMs(responseHeaders) ?? said.waitMs };
}

function read(value: unknown): Refusal {
  const whole = Array.isArray(value) ? value[0] : value;
  const inner = isFields(whole) ? (isFields(whole.response) && whole.response.error) || whole.error || whole : whole;
  const fields: Fields = isFields(inner) ? inner : { message: inner };
  const { type, code, status, status_code, statusCode, message, metadata, details, failed_generation } = fields;
  // OpenRouter says "Provider returned error", and puts what that provider said beside it.
  const { raw, limit_source, error_type }: Fields = isFields(metadata) ? metadata : {};
  const cause = raw ? read((typeof raw === "string" && jsonOrNothing(raw)) || raw) : undefined;
  const notes = [details].flat().filter(isFields);
  const delay = notes.find((note) => String(note["@type"]).endsWith("google.rpc.RetryInfo"))?.retryDelay;
  const names = [type, code, status, limit_source, error_type, ...notes.map((note) => note.error_code)];
  return {
    status: [code, status, status_code, statusCode].map(Number).find((each) => each >= 400 && each < 600),
    isInReply: true,
    message: [typeof message === "string" ? message : JSON.stringify(inner), cause?.message, failed_generation]
      .filter(Boolean)
      .join(": "),
    codes: [...names.filter((name) => typeof name === "string"), ...(cause?.codes ?? [])],
    waitMs: /^[\d.]+s$/.test(String(delay)) ? Number.parseFloat(String(delay)) * 1000 : cause?.waitMs,
  };
}

function retryAfterMs(headers: Record<string, string> = {}): number | undefined {
  const given = headers["retry-after"] ?? "";
  const candidates = [
    Number.parseFloat(headers["retry-after-ms"] ?? ""),
    Number.parseFloat(given) * 1000,
    Date.parse(given) - Date.now(),
  ];
  const milliseconds = candidates.find(Number.isFinite);
  return milliseconds === undefined ? undefined : Math.max(0, milliseconds);
}
