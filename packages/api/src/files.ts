export { decodeText, encodingOf, isText } from "@are-sim/core";
export {
  expandHome,
  MAX_BYTES,
  readBytes,
  readJson,
  readText,
  shaped,
  UnreadableFile,
} from "@are-sim/files";
export { parseYaml } from "@are-sim/files/parse-yaml";
