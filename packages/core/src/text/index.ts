export { fileIdentity } from "./file-name.ts";
export * as markdown from "./markdown.ts";
export { oneLine, printable } from "./plain.ts";
