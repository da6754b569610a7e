import { Buffer } from "node:buffer";

/** The same for names that are one file where case and Unicode's forms are ignored, as on macOS. */
export function fileIdentity(name: string): string {
  // Through UTF-8, as on its way to the disk: every half of a surrogate pair becomes the same character.
  return Buffer.from(name).toString().normalize("NFD").toLowerCase().toUpperCase().normalize("NFD");
}

export const ARTIFACT_NAME = /^(?!__proto__$)\w[\w.-]{0,99}$/;
