import { isUtf8 } from "node:buffer";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { SetupError } from "./errors.ts";

/**
 * Bytes as text, by the Encoding Standard's "decode": UTF-8, unless a byte order mark says UTF-16. The mark is dropped.
 * What is not valid becomes U+FFFD, so use `validText` or `isText` where that could change a result.
 */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** The encoding in which `decodeText` reads these bytes. */
export function encodingOf(bytes: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  return getBOMEncoding(bytes) ?? "utf-8";
}

/** The text of a user's file, with Unix line ends. It throws if a character would be lost. */
export function validText(bytes: Uint8Array): string {
  const text = decodeText(bytes);
  if (!isText(bytes)) throw new SetupError("it is not UTF-8 text, nor UTF-16 with a byte order mark; save it as UTF-8");
  // UTF-16 with no mark is often valid UTF-8.
  if (text.includes("\0"))
    throw new SetupError(
      "it holds a NUL, as binary files and UTF-16 with no byte order mark do; save it as UTF-8 text",
    );
  return withUnixLines(text);
}

export function withUnixLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Whether `decodeText` loses nothing. */
export function isText(bytes: Uint8Array): boolean {
  if (encodingOf(bytes) === "utf-8") return isUtf8(bytes);
  try {
    new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}
