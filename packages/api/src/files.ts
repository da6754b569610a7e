export { decodeText, encodingOf, isText } from "@are-sim/core/decode";
export { SetupError } from "@are-sim/core/errors";
export { findSecrets, type Secret, withoutKeys } from "@are-sim/core/secret-scan";
export { markdown, oneLine, withPlainBreaks } from "@are-sim/core/text";
export {
  expandHome,
  isWithin,
  lineAt,
  MAX_BYTES,
  readBytes,
  readJson,
  readText,
  shaped,
  splitFrontmatter,
  UnreadableFile,
} from "@are-sim/files";
/** Reads the text of Claude Code's files as Claude Code does. */
export * as claudeCode from "@are-sim/files/claude-code";
export { parseYaml } from "@are-sim/files/parse-yaml";
